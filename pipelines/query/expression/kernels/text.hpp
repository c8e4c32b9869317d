// Kernels on strings.
#pragma once

#include "query/expression/kernel.hpp"

namespace weir::detail::expr::kernels {

String join(Call call, String left, String right);

bool like_with_escape(String text, String pattern, String escape);
inline bool like(String text, String pattern) { return like_with_escape(text, pattern, {short_text("")}); }
/// Allocates and reads a file, which the first `ilike` would otherwise do.
void load_letter_cases();
bool ilike_with_escape(Call call, String text, String pattern, String escape);
inline bool ilike(Call call, String text, String pattern) {
  return ilike_with_escape(call, text, pattern, {short_text("")});
}

String to_lower(Call call, String text);
String to_upper(Call call, String text);

std::int64_t character_count(String text);
/// The first character is 1, and the last is -1. A negative `count` takes those before `start`.
String substring(Call call, String text, std::int64_t start, std::int64_t count);
String substring_to_end(Call call, String text, std::int64_t start);

enum class Ends : std::uint8_t { left, right, both };

String without(Call call, const String& text, std::string_view characters, Ends ends);
String without_spaces(Call call, const String& text, Ends ends);

template <Ends kEnds>
String trim(Call call, String text, String characters) {
  return without(call, text, characters.view(), kEnds);
}
template <Ends kEnds>
String trim_spaces(Call call, String text) {
  return without_spaces(call, text, kEnds);
}

String replace(Call call, String text, String old_part, String new_part);
String split_part(Call call, String text, String separator, std::int64_t number);

bool starts_with(String text, String part);
bool ends_with(String text, String part);
bool contains(String text, String part);

}  // namespace weir::detail::expr::kernels
