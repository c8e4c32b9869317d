#include "query/expression/kernels/json.hpp"

#include "io/bytes/ascii.hpp"
#include "io/table/json_items.hpp"
#include "query/expression/kernels/text.hpp"

namespace weir::detail::expr::kernels {
namespace {

std::optional<String> string_of(Call call, Cell value) {
  if (is_json_null(value)) return std::nullopt;
  std::string decoded;
  return String{call.text().add(decode_cell(value, decoded))};
}

std::optional<std::int64_t> count_elements(std::string_view padded) {
  JsonWalker walker;
  if (!walker.enter(padded, '[')) return std::nullopt;
  std::int64_t count = 0;
  for (JsonMember element; walker.next(element);) ++count;
  return walker.is_whole() ? std::optional(count) : std::nullopt;
}

}  // namespace

std::optional<String> json_element(Call call, String array, std::int64_t position) {
  const std::string_view text = padded_copy(array.view(), call.workspace());
  if (position < 0) position += count_elements(text).value_or(0) + 1;
  return string_of(call, element_at(text, position));
}

std::optional<String> json_member(Call call, String object, String name) {
  JsonWalker walker;
  if (!walker.enter(padded_copy(object.view(), call.workspace()), '{')) return std::nullopt;
  Cell found;
  std::string decoded;
  for (JsonMember member; walker.next(member);) {
    const std::string_view key = decode_cell(member.key, decoded);
    if (key == name.view() || (found.data == nullptr && same_but_for_case(key, name.view())))
      found = member.value;
  }
  return string_of(call, found);
}

std::int64_t json_length(Call call, String text) {
  const auto elements = count_elements(padded_copy(text.view(), call.workspace()));
  return elements ? *elements : character_count(text);
}

}  // namespace weir::detail::expr::kernels
