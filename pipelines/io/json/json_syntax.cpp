#include "io/json/json_syntax.hpp"

#include <deque>

#include "io/bytes/ascii.hpp"
#include "io/bytes/limits.hpp"

namespace weir::detail {
namespace {

class FramedSyntax : public KeyedSyntax {
 public:
  explicit FramedSyntax(JsonFraming framing) noexcept : framing_(framing) {}

  [[nodiscard]] std::unique_ptr<RecordCutter> make_cutter() const override {
    return make_json_cutter(framing_);
  }
  std::uint64_t split(const Chunk& chunk, std::vector<Extent>& records) const override {
    return split_json(chunk, framing_, records);
  }

 protected:
  JsonWalker walker_;

 private:
  JsonFraming framing_;
};

class ObjectSyntax final : public FramedSyntax {
 public:
  using FramedSyntax::FramedSyntax;

  bool walk(std::string_view record) override { return walker_.walk(record); }
  [[nodiscard]] std::span<const JsonMember> members() const override { return walker_.members(); }
  [[nodiscard]] std::string objection() const override { return walker_.objection(); }
  [[nodiscard]] JsonWalker* shaper() override { return &walker_; }
};

class ArraySyntax : public FramedSyntax {
 public:
  ArraySyntax(JsonFraming framing, const std::vector<std::string>& names)
      : FramedSyntax(framing), names_(names.begin(), names.end()) {}

  bool walk(std::string_view record) override {
    members_.clear();
    return add_elements(record);
  }

 protected:
  bool add_elements(std::string_view record) {
    record = trimmed(record);
    if (record.ends_with(',')) record.remove_suffix(1);  // As in lines copied from an array.
    if (!walker_.enter(record, '[')) return refuse(walker_.objection());
    std::size_t count = 0;
    for (JsonMember element; walker_.next(element); ++count) {
      if (count == kMaxColumns)
        return refuse("the row has more than the limit of " + std::to_string(kMaxColumns) + " elements");
      if (count == names_.size()) names_.push_back("c" + std::to_string(count + 1));
      element.key = cell_of(names_[count]);
      members_.push_back(element);
      if (!element.is_object) continue;
      if (!inner_.walk(element.value.raw())) return refuse(inner_.objection());
      add_all(inner_.members(), static_cast<std::uint32_t>(members_.size() - 1));
    }
    return walker_.is_whole() || refuse(walker_.objection());
  }

 private:
  std::deque<std::string> names_;  // Members point into them.
  JsonWalker inner_;
};

class PrefixedSyntax final : public ArraySyntax {
 public:
  using ArraySyntax::ArraySyntax;

  bool walk(std::string_view record) override {
    // The first bracket that could open the row must do so, or a torn line would pass as one of its parts.
    const std::size_t array = start_of_array_row(record);
    for (std::size_t at = 0; (at = record.find('{', at)) < array; ++at) {
      const std::string_view inside = trimmed(record.substr(at + 1));
      if (!inside.starts_with('"') && inside != "}") continue;
      if (!walker_.walk(record.substr(at))) return refuse("after the prefix, " + walker_.objection());
      members_.clear();
      add_prefix(record.substr(0, at));
      add_all(walker_.members(), JsonMember::kTop);
      return true;
    }
    if (array == std::string_view::npos) return refuse("the line has no JSON object");
    members_.clear();
    add_prefix(record.substr(0, array));
    return add_elements(record.substr(array)) || refuse("after the prefix, " + objection());
  }
};

}  // namespace

std::unique_ptr<KeyedSyntax> make_json_syntax(JsonFraming framing, const std::vector<std::string>& names) {
  if (framing == JsonFraming::prefixed) return std::make_unique<PrefixedSyntax>(framing, names);
  if (has_array_rows(framing)) return std::make_unique<ArraySyntax>(framing, names);
  return std::make_unique<ObjectSyntax>(framing);
}

}  // namespace weir::detail
