#include "query/expression/kernels/text.hpp"

#include <clocale>
#include <cwctype>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "weir/base/bytes.hpp"

namespace weir::detail::expr::kernels {
namespace {

/// Unicode's space separators, which leave out tabs and line ends.
constexpr std::string_view kSpaceSeparators =
    " \u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000";

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t character_size(std::string_view text, std::size_t at) {
  std::size_t end = at + 1;
  while (end < text.size() && continues_character(text[end])) ++end;
  return end - at;
}

std::size_t bytes_of_characters(std::string_view text, Int128 count) {
  std::size_t at = 0;
  for (; count > 0 && at < text.size(); --count) at += character_size(text, at);
  return at;
}

/// `part` lies within `whole`.
String part_of(Call call, const String& whole, std::string_view part) {
  return part.size() == whole.view().size() ? whole : String{call.text().add(part)};
}

/// Counting from 0. Either end may lie outside the text.
String characters_between(Call call, const String& text, Int128 first, Int128 end) {
  first = std::max<Int128>(first, 0);
  const std::string_view rest = text.view().substr(bytes_of_characters(text.view(), first));
  return part_of(call, text, rest.substr(0, bytes_of_characters(rest, end - first)));
}

Int128 index_of_position(String text, std::int64_t position) {
  return Int128{position} + (position < 0 ? character_count(text) : -1);
}

String with_case_changed(Call call, const String& text, char first, char last) {
  const auto changes = [=](char c) { return c >= first && c <= last; };
  if (std::ranges::none_of(text.view(), changes)) return text;
  std::string& changed = call.workspace().assign(text.view());
  for (char& c : changed) c = changes(c) ? static_cast<char>(c ^ ('a' - 'A')) : c;
  return {call.text().add(changed)};
}

/// The host's locale must not change a result. Where there is no such locale, only ASCII has a case.
locale_t unicode_locale() {
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return kUnicode;
}

void append_in_lower_case(std::string& out, std::string_view text) {
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    size = character_size(text, at);
    const std::string_view character = text.substr(at, size);
    if (size == 1) {
      out += lower(text[at]);
    } else if (unicode_locale() == nullptr || !is_utf8(character)) {
      out += character;
    } else {
      wint_t code = static_cast<unsigned char>(text[at]) & (0x7FU >> size);
      for (const char byte : character.substr(1))
        code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
      append_utf8(out, towlower_l(code, unicode_locale()));
    }
  }
}

// On a mismatch only the latest % needs to take more, so the cost is at worst the product of the sizes.
bool is_like(std::string_view text, std::string_view pattern, std::string_view escape) {
  std::size_t at = 0;
  std::size_t next = 0;
  std::size_t retry_at = 0;
  std::size_t retry_next = std::string_view::npos;
  while (at < text.size() || next < pattern.size()) {
    const bool escaped =
        !escape.empty() && pattern.substr(next).starts_with(escape) && next + escape.size() < pattern.size();
    const std::size_t symbol = escaped ? next + escape.size() : next;
    const bool more = symbol < pattern.size();
    if (more && !escaped && pattern[symbol] == '%') {
      retry_next = ++next;
      retry_at = at;
    } else if (more && at < text.size() && !escaped && pattern[symbol] == '_') {
      at += character_size(text, at);
      ++next;
    } else if (more && at < text.size() && pattern[symbol] == text[at]) {
      ++at;
      next = symbol + 1;
    } else if (retry_next != std::string_view::npos && retry_at < text.size()) {
      at = retry_at += character_size(text, retry_at);
      next = retry_next;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

String join(Call call, String left, String right) { return {call.text().join(left.view(), right.view())}; }

bool like_with_escape(String text, String pattern, String escape) {
  return is_like(text.view(), pattern.view(), escape.view());
}

void load_letter_cases() { unicode_locale(); }

bool ilike_with_escape(Call call, String text, String pattern, String escape) {
  std::string& lowered = call.workspace();
  append_in_lower_case(lowered, text.view());
  const std::size_t text_end = lowered.size();
  append_in_lower_case(lowered, pattern.view());
  const std::size_t pattern_end = lowered.size();
  append_in_lower_case(lowered, escape.view());
  const std::string_view all = lowered;
  return is_like(all.substr(0, text_end), all.substr(text_end, pattern_end - text_end),
                 all.substr(pattern_end));
}

String to_lower(Call call, String text) { return with_case_changed(call, text, 'A', 'Z'); }
String to_upper(Call call, String text) { return with_case_changed(call, text, 'a', 'z'); }

std::int64_t character_count(String text) {
  return std::ssize(text.view()) - std::ranges::count_if(text.view(), continues_character);
}

String substring(Call call, String text, std::int64_t start, std::int64_t count) {
  const Int128 index = index_of_position(text, start);
  return characters_between(call, text, std::min(index, index + count), std::max(index, index + count));
}

String substring_to_end(Call call, String text, std::int64_t start) {
  return characters_between(call, text, index_of_position(text, start), text.view().size());
}

// In UTF-8 no character's bytes occur within or across others, so a search for them finds the character.
String without(Call call, const String& text, std::string_view characters, Ends ends) {
  std::string_view rest = text.view();
  while (ends != Ends::right && !rest.empty()) {
    const std::size_t size = character_size(rest, 0);
    if (characters.find(rest.substr(0, size)) == std::string_view::npos) break;
    rest.remove_prefix(size);
  }
  while (ends != Ends::left && !rest.empty()) {
    std::size_t last = rest.size() - 1;
    while (last > 0 && continues_character(rest[last])) --last;
    if (characters.find(rest.substr(last)) == std::string_view::npos) break;
    rest = rest.substr(0, last);
  }
  return part_of(call, text, rest);
}

String without_spaces(Call call, const String& text, Ends ends) {
  return without(call, text, kSpaceSeparators, ends);
}

String replace(Call call, String text, String old_part, String new_part) {
  std::string_view rest = text.view();
  std::size_t found = old_part.view().empty() ? std::string_view::npos : rest.find(old_part.view());
  if (found == std::string_view::npos) return text;
  std::string& start = call.workspace();
  for (; found != std::string_view::npos; found = rest.find(old_part.view())) {
    start.append(rest.substr(0, found)).append(new_part.view());
    rest.remove_prefix(found + old_part.view().size());
  }
  return {call.text().join(start, rest)};
}

String split_part(Call call, String text, String separator, std::int64_t number) {
  const std::string_view mark = separator.view();
  if (mark.empty()) return substring(call, text, number, 1);
  std::string_view rest = text.view();
  if (number < 0) {
    number += 2;
    for (std::size_t at = 0; (at = rest.find(mark, at)) != std::string_view::npos; at += mark.size())
      ++number;
  }
  for (std::size_t at = 0; number > 1 && (at = rest.find(mark)) != std::string_view::npos; --number)
    rest.remove_prefix(at + mark.size());
  return part_of(call, text, rest.substr(0, number == 1 ? rest.find(mark) : 0));
}

bool starts_with(String text, String part) { return text.view().starts_with(part.view()); }
bool ends_with(String text, String part) { return text.view().ends_with(part.view()); }
bool contains(String text, String part) { return text.view().find(part.view()) != std::string_view::npos; }

}  // namespace weir::detail::expr::kernels
