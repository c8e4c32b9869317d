#include "query/expression/kernels/conversion.hpp"

#include <charconv>
#include <cmath>

#include "io/output/numbers.hpp"
#include "io/time/time_parser.hpp"
#include "query/parse/diagnostics.hpp"

namespace weir::detail::expr::kernels {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<Word> truncated(double real) {
  if (!(real >= -0x1p63 && real < 0x1p63)) return std::nullopt;
  return word_of(static_cast<std::int64_t>(real));
}

std::optional<Word> from_text(std::string_view text, Type to) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text.remove_suffix(text.size() - (text.find_last_not_of(' ') + 1));
  if (to == Type::boolean) {
    if (text.size() > 5) return std::nullopt;
    const std::string word = lower_case(text);
    if (word == "true" || word == "1") return 1;
    return word == "false" || word == "0" ? std::optional<Word>(0) : std::nullopt;
  }
  if (to == Type::timestamp) {
    static const TimeParser kParser({});
    const std::optional<Time> time = kParser.parse(text);
    return time ? std::optional(word_of(*time)) : std::nullopt;
  }
  if (to == Type::integer) {
    if (const auto integer = parse_whole<std::int64_t>(text)) return word_of(*integer);
  }
  const auto real = parse_whole<double>(text);
  if (!real) return std::nullopt;
  return to == Type::real ? word_of(*real) : truncated(*real);
}

Word to_text(Word value, Type from, TextBuffer& text) {
  if (from == Type::boolean) return short_text(value != 0 ? "true" : "false");
  char room[kNumberRoom];
  const char* end = from == Type::integer ? put_integer(room, integer_of(value))
                    : from == Type::real  ? put_real(room, real_of(value))
                                          : put_time(room, integer_of(value), {});
  return text.add({room, static_cast<std::size_t>(end - room)});
}

std::optional<Word> convert_value(Word value, Type from, Type to, TextBuffer& text) {
  if (from == Type::text) return from_text(text_of(value), to);
  switch (to.kind) {
    case TypeKind::text: return to_text(value, from, text);
    case TypeKind::real: return word_of(integer_to_real(integer_of(value)));
    case TypeKind::boolean: return from == Type::real ? real_of(value) != 0 : value != 0;
    case TypeKind::integer: return from == Type::real ? truncated(real_of(value)) : value;
    case TypeKind::timestamp: break;
  }
  return std::nullopt;
}

}  // namespace

Word convert(Call call, Word value) {
  const CallSite& site = call.site();
  if (const std::optional<Word> converted = convert_value(value, site.from, site.to, call.text()))
    return *converted;
  const std::string cause =
      ": " + in_quotes(value_text(site.from, value, {})) + " is not a " + std::string(name_of(site.to));
  fail_at(site, cause.c_str());
}

double time_to_real(Time time, Time unit) {
  const Time whole = time / unit;
  return static_cast<double>(whole) + static_cast<double>(time % unit) / static_cast<double>(unit);
}

std::optional<Time> real_to_time(double count, Time unit) {
  if (std::isnan(count)) return std::nullopt;
  return to_time(std::chrono::duration<long double, std::nano>(static_cast<long double>(count) * unit));
}

}  // namespace weir::detail::expr::kernels
