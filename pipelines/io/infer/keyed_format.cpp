#include "io/infer/keyed_format.hpp"

#include <unordered_map>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/limits.hpp"
#include "io/table/row_builder.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kNoField = ~std::size_t{0};

std::string_view text_at(const Chunk& chunk, Extent extent) {
  return {chunk.bytes.data() + extent.begin, extent.end - extent.begin};
}

/// Gives each dotted key a number without building its name. Records mostly repeat one order of keys,
/// so each key remembers its successor, and the usual cost is one comparison.
class KeyIndex {
 public:
  struct Key {
    std::string spelling;
    std::uint32_t parent = 0;
    std::uint32_t next = 0;
    std::size_t field = kNoField;
    bool is_exact = true;  // Otherwise it matches its field only in another letter case.
    bool is_column = true;
    bool has_held_scalar = false;
    std::uint64_t* objects = nullptr;  // Counted here while it has no field.
    std::uint32_t spelled_column = SpelledValue::kByName;
    std::string spelled_name{};
  };

  /// Calls `resolve(Key&, member)` for a key that is new, and `use(Key&, member)` for each.
  template <class Resolve, class Use>
  void for_each(std::span<const JsonMember> members, Resolve&& resolve, Use&& use) {
    if (keys_.size() > kMostKeys) *this = {};  // Keys that are really data must not fill memory.
    if (numbers_.size() < members.size()) numbers_.resize(members.size());
    std::uint32_t previous = 0;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const JsonMember& member = members[i];
      const std::uint32_t parent = member.parent == JsonMember::kTop ? 0 : numbers_[member.parent];
      std::uint32_t number = keys_[previous].next;
      if (number == 0 || keys_[number].parent != parent || keys_[number].spelling != member.key.raw()) {
        const std::size_t known = keys_.size();
        number = find_or_add(parent, member.key.raw());
        if (number == known) resolve(keys_[number], member);
        keys_[previous].next = number;
      }
      use(keys_[number], member);
      numbers_[i] = previous = number;
    }
  }

 private:
  static constexpr std::size_t kMostKeys = 4 * kMaxColumns;

  std::uint32_t find_or_add(std::uint32_t parent, std::string_view spelling) {
    probe_.assign(reinterpret_cast<const char*>(&parent), sizeof parent).append(spelling);
    const auto [entry, is_new] = by_spelling_.try_emplace(probe_, static_cast<std::uint32_t>(keys_.size()));
    if (is_new) keys_.push_back({std::string(spelling), parent});
    return entry->second;
  }

  std::vector<Key> keys_ = std::vector<Key>(1);  // Key 0 stands for the record itself.
  std::unordered_map<std::string, std::uint32_t> by_spelling_;
  std::vector<std::uint32_t> numbers_;  // By member of the current record.
  std::string probe_;
};

class KeyedParser final : public ChunkParser {
 public:
  KeyedParser(std::unique_ptr<KeyedSyntax> syntax, const InputConversion& conversion)
      : syntax_(std::move(syntax)),
        shaper_(syntax_->shaper()),
        plan_(conversion),
        builder_(conversion),
        cells_(conversion.fields.size()) {
    for (std::size_t field = 0; field < plan_.fields.size(); ++field)
      exact_.emplace(plan_.fields[field], kNoField);
    for (std::size_t field = 0; field < plan_.spelled_columns.size(); ++field)
      spelled_columns_.emplace(plan_.fields[field], plan_.spelled_columns[field]);
    for (const ColumnBinding& binding : plan_.bindings) {
      const std::string& name = plan_.fields[binding.field];
      exact_[name] = binding.field;
      if (binding.field >= plan_.fields_seen) unseen_.emplace(lowered(name), binding.field);
    }
  }

  void parse(Chunk& chunk) override {
    builder_.start(chunk);
    records_.clear();
    chunk.line_feeds = syntax_->split(chunk, records_);
    for (const Extent extent : records_) {
      const std::string_view record = text_at(chunk, extent);
      if (plan_.keeps_spelling ? read_and_spell(record, extent, chunk.spelled)
                               : read_by_shape(record) || read_by_keys(record)) {
        builder_.add(cells_.data(), extent);
      } else {
        builder_.reject(extent, {{}, syntax_->objection(), std::nullopt});
      }
    }
    builder_.finish();
    chunk.omissions.key = left_out_;
  }

 private:
  static constexpr std::size_t kShapes = 8;

  void clear_cells() {
    for (const ColumnBinding& binding : plan_.bindings) cells_[binding.field] = {};
  }

  template <class Use>
  void for_each_member(const Use& use) {
    keys_.for_each(
        syntax_->members(), [&](KeyIndex::Key& key, const JsonMember& member) { resolve(key, member); }, use);
  }

  bool read_by_shape(std::string_view record) {
    for (auto shape = shapes_.begin(); shape != shapes_.end(); ++shape) {
      clear_cells();
      if (!shaper_->match(record, *shape)) continue;
      if (shape != shapes_.begin()) std::swap(shape[0], shape[-1]);  // Common shapes drift to the front.
      return true;
    }
    return false;
  }

  bool read_by_keys(std::string_view record) {
    if (!syntax_->walk(record)) return false;
    clear_cells();
    if (shaper_ == nullptr) {
      for_each_member([&](const KeyIndex::Key& key, const JsonMember& member) { store(key, member); });
      return true;
    }
    shaper_->copy_shape(new_shape_);
    auto hole = new_shape_.holes.begin();
    bool fits_holes = true;
    const auto use = [&](const KeyIndex::Key& key, const JsonMember& member) {
      Cell* cell = store(key, member);
      if (!member.is_object) (hole++)->cell = cell;
      fits_holes = fits_holes && (!member.is_object || cell == &unused_);
    };
    for_each_member(use);
    if (fits_holes) {
      if (shapes_.size() < kShapes) shapes_.emplace_back();
      std::swap(shapes_.back(), new_shape_);
    }
    return true;
  }

  bool read_and_spell(std::string_view record, Extent extent, SpelledRecords& spelled) {
    if (!syntax_->walk(record)) return false;
    clear_cells();
    spelled.add_record(extent);
    const auto use = [&](const KeyIndex::Key& key, const JsonMember& member) {
      store(key, member);
      const ValueStyle style{member.is_object ? ValueStyle::object : ValueStyle::scalar};
      spelled.add_value({key.spelled_column, key.spelled_name, style}, member.value);
    };
    for_each_member(use);
    return true;
  }

  Cell* store(const KeyIndex::Key& key, const JsonMember& member) {
    if (!key.is_column && !member.is_object && plan_.wants_every_key && !left_out_)
      left_out_ = dotted_name(syntax_->members(), member);
    Cell* cell = key.field == kNoField ? &unused_ : &cells_[key.field];
    if (!key.is_exact && cell->data != nullptr) cell = &unused_;
    *cell = member.value;
    return cell;
  }

  void resolve(KeyIndex::Key& key, const JsonMember& member) const {
    const std::string name = dotted_name(syntax_->members(), member);
    if (const auto seen = spelled_columns_.find(name); seen != spelled_columns_.end())
      key.spelled_column = seen->second;
    if (plan_.keeps_spelling && key.spelled_column == SpelledValue::kByName) key.spelled_name = name;
    if (const auto exact = exact_.find(name); exact != exact_.end()) {
      key.field = exact->second;
    } else if (const auto alike = unseen_.find(lowered(name)); alike != unseen_.end()) {
      key.field = alike->second;
      key.is_exact = false;
    } else {
      key.is_column = false;
    }
  }

  std::unique_ptr<KeyedSyntax> syntax_;
  JsonWalker* shaper_;
  const InputConversion& plan_;
  RowBuilder builder_;
  std::vector<Extent> records_;
  KeyIndex keys_;
  std::unordered_map<std::string, std::size_t> exact_;   // kNoField if it is not bound.
  std::unordered_map<std::string, std::size_t> unseen_;  // In lower case.
  std::unordered_map<std::string, std::uint32_t> spelled_columns_;
  std::vector<Cell> cells_;
  Cell unused_;
  std::optional<std::string> left_out_;
  std::vector<JsonShape> shapes_;
  JsonShape new_shape_;
};

class KeyedFormat final : public TextFormat {
 public:
  explicit KeyedFormat(MakeSyntax make_syntax) : make_syntax_(std::move(make_syntax)) {}

  [[nodiscard]] std::unique_ptr<RecordCutter> make_cutter() const override {
    return make_syntax_()->make_cutter();
  }

  [[nodiscard]] std::unique_ptr<ChunkParser> make_parser(const InputConversion& conversion) const override {
    return std::make_unique<KeyedParser>(make_syntax_(), conversion);
  }

  [[nodiscard]] Survey make_survey(const SourceOptions& options) const override {
    const std::vector<std::string> keys = make_syntax_()->fixed_keys();
    Survey survey(options, Decimals::point, keys.empty());
    for (const std::string& key : keys) survey.add_field(key);
    return survey;
  }

  void sample(const Chunk& chunk, Survey& survey) const override {
    const std::unique_ptr<KeyedSyntax> syntax = make_syntax_();
    KeyIndex keys;
    const auto resolve = [&](KeyIndex::Key& key, const JsonMember& member) {
      const std::string name = dotted_name(syntax->members(), member);
      key.field = survey.field_for_key(name, member.is_object).value_or(kNoField);
      key.objects = key.field == kNoField && member.is_object ? &survey.objects_under(name) : nullptr;
      key.has_held_scalar = !member.is_object;
    };
    std::vector<Extent> records;
    syntax->split(chunk, records);
    for (const Extent extent : records) {
      survey.add_record();
      if (!syntax->walk(text_at(chunk, extent))) continue;
      keys.for_each(syntax->members(), resolve, [&](KeyIndex::Key& key, const JsonMember& member) {
        if (!key.has_held_scalar && !member.is_object) resolve(key, member);
        if (key.field != kNoField) survey.add_value(key.field, member.value);
        if (key.objects != nullptr) ++*key.objects;
      });
    }
  }

 private:
  MakeSyntax make_syntax_;
};

}  // namespace

std::unique_ptr<TextFormat> make_keyed_format(MakeSyntax make_syntax) {
  return std::make_unique<KeyedFormat>(std::move(make_syntax));
}

}  // namespace weir::detail
