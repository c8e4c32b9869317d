#include "io/table/element_reader.hpp"

#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/table/json_items.hpp"
#include "rows/unnest.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {

ElementReader::ElementReader(const std::string& name, InputConversion conversion)
    : plan_(std::move(conversion)), converter_(plan_) {
  constexpr std::size_t kUsualElements = 1024;
  elements_.reserve(kUsualElements);
  key_.reserve(kMaxNameBytes);
  for (const ColumnBinding& binding : plan_.bindings) {
    WEIR_ASSERT(is_part_of(binding.name, name));
    const std::string_view suffix = std::string_view(binding.name).substr(name.size());
    const bool is_key = suffix.starts_with('.');
    parts_.push_back({std::string(is_key ? suffix.substr(1) : ""), is_key ? 0 : position_in(suffix),
                      binding.field >= plan_.fields_seen});
    has_keys_ |= is_key;
  }
}

std::optional<std::string> ElementReader::open(const Word* row, Slot array, TextBuffer& backing) {
  elements_.clear();
  taken_ = 0;
  const std::string_view given = text_of(row[array]);
  if (is_null(row, array) || spells_null(trimmed(given))) return std::nullopt;

  static constexpr char kZeros[kPadding] = {};
  const Word padded = backing.join(given, {kZeros, kPadding});
  JsonWalker walker;
  if (!walker.enter(text_of(padded).substr(0, given.size()), '['))
    return "UNNEST needs a JSON array, and " + cite(given) + " is none";
  for (JsonMember element; walker.next(element);) elements_.push_back(element.value);
  if (walker.is_whole()) return std::nullopt;
  elements_.clear();
  return "UNNEST needs a JSON array; " + walker.objection();
}

void ElementReader::find_parts(Cell element) {
  for (Part& part : parts_) {
    const bool is_whole = part.key.empty() && part.position == 0;
    part.cell = is_whole ? element : element_at(element.raw(), element.is_json_string() ? 0 : part.position);
  }
  if (!has_keys_) return;
  key_.clear();
  for_each_member(element, key_, [this](const JsonMember& member) {
    for (Part& part : parts_) {
      if (part.key.size() != key_.size() || key_.empty()) continue;
      if (part.key == key_ ||
          (part.may_differ_in_case && part.cell.data == nullptr && same_but_for_case(part.key, key_)))
        part.cell = member.value;
    }
  });
}

std::optional<Fault> ElementReader::take_next(Word* row, TextBuffer& long_text) {
  WEIR_ASSERT(has_next());
  find_parts(elements_[taken_++]);
  std::optional<Fault> first;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const ColumnBinding& binding = plan_.bindings[i];
    row[binding.slot - binding.slot % kFlagsEvery] &= ~(Word{1} << (binding.slot % kFlagsEvery));
    const Cell cell = plan_.rewrites.apply(parts_[i].cell, false, key_);
    std::optional<Fault> fault = converter_.store(binding, cell, Decimals::point, row, long_text);
    if (fault && !first) first = std::move(fault);
  }
  if (first) first->cause = "in element " + std::to_string(taken_) + ", " + first->cause;
  return first;
}

std::string_view ElementReader::text() const noexcept {
  const Cell element = elements_[taken_ - 1];
  if (element.is_json_string()) return {element.data - 1, element.size + 2};
  return is_json_null(element) ? "null" : element.raw();
}

}  // namespace weir::detail
