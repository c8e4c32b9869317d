#include "io/logs/fix.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <deque>
#include <unordered_map>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/logs/fix_message.hpp"

namespace weir::detail {
namespace {

constexpr std::string_view kSuffixColumn = "_suffix";

class FixCutter final : public RecordCutter {
 public:
  std::size_t cut(std::string_view text) override {
    std::size_t whole = text.rfind('\n') + 1;
    for (FixRecord record; (record = first_fix_record(text.substr(whole))).is_final;) whole += record.size;
    return whole;
  }
};

class FixSyntax final : public KeyedSyntax {
 public:
  [[nodiscard]] std::unique_ptr<RecordCutter> make_cutter() const override {
    return std::make_unique<FixCutter>();
  }

  std::uint64_t split(const Chunk& chunk, std::vector<Extent>& records) const override {
    const std::string_view text = chunk.text();
    for (std::uint32_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
      end = static_cast<std::uint32_t>(std::min(text.find('\n', begin), text.size()));
      for (std::uint32_t size = 0; begin < end; begin += size) {
        size = static_cast<std::uint32_t>(first_fix_record(text.substr(begin, end - begin)).size);
        const std::string_view record = trimmed(text.substr(begin, size));
        if (!record.empty() && !is_log_comment(record)) records.push_back({begin, begin + size});
      }
    }
    return std::ranges::count(text, '\n');
  }

  bool walk(std::string_view record) override {
    members_.clear();
    repeat_names_.clear();
    if (uses_.size() > kMostTagsKept) uses_.clear();
    ++number_;
    FixMessage message(record.substr(0, record.find_last_not_of('\r') + 1));
    add_prefix(message.prefix());
    // In quotes, digits are a number or text as the query needs, and 35=8 is as often one as the other.
    for (FixField field; message.next(field);)
      add(column_of(field), cell_of(field.value, field.value.empty() ? Quoting::none : Quoting::json));
    if (message.state() == FixMessage::State::absent) return refuse("the line has no FIX message");
    if (message.state() == FixMessage::State::bad_field)
      return refuse("expected a FIX tag and '=', not " + cite(message.rest().substr(0, 24)));
    if (message.state() != FixMessage::State::whole)
      return refuse("the FIX message is cut short before its checksum, tag 10");
    if (!trimmed(message.rest()).empty()) add(kSuffixColumn, cell_of(message.rest()));
    return true;
  }

 private:
  static constexpr std::size_t kMostTagsKept = 1U << 16U;

  struct Uses {
    std::uint64_t message = 0;
    std::uint32_t count = 0;
  };

  /// In a repeating group, the second 270 is 270_2.
  std::string_view column_of(const FixField& field) {
    Uses& uses = uses_[field.tag];
    uses = {number_, uses.message == number_ ? uses.count + 1 : 1};
    if (uses.count == 1) return field.name;
    return repeat_names_.emplace_back(std::string(field.name) + "_" + std::to_string(uses.count));
  }

  std::uint64_t number_ = 0;
  std::unordered_map<std::uint32_t, Uses> uses_;
  std::deque<std::string> repeat_names_;  // Members point into them.
};

}  // namespace

std::unique_ptr<KeyedSyntax> make_fix_syntax() { return std::make_unique<FixSyntax>(); }

bool looks_like_fix(std::string_view line) { return FixMessage(line).state() != FixMessage::State::absent; }

std::optional<Type> fix_price_type(std::string_view name) {
  constexpr std::array kPriceTags{6, 31, 44, 99, 132, 133, 140, 188, 190, 194, 202, 270, 566, 637, 640, 730};
  constexpr int kScale = 9;
  int tag = 0;
  const char* const end = std::from_chars(name.begin(), name.end(), tag).ptr;
  if (std::ranges::count(kPriceTags, tag) == 0 || (end != name.end() && *end != '_')) return std::nullopt;
  return Type::decimal(kScale);
}

}  // namespace weir::detail
