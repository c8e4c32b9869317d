#include "query/expression/kernels/conversion.hpp"

#include <charconv>
#include <cmath>

#include "io/bytes/ascii.hpp"
#include "io/bytes/numeral.hpp"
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

std::optional<Int128> units_in(std::string_view text, int scale) {
  const auto numeral = Numeral::of(text);
  return numeral ? numeral->units(scale) : std::nullopt;
}

/// From its shortest digits, so that 1.005 is not a little less than that.
std::optional<Int128> units_in(double real, int scale) {
  // Most have no more digits than the scale, and no two decimals of 15 digits are the same double.
  if (const double units = std::nearbyint(real * static_cast<double>(kTenToThe[scale]));
      std::abs(units) < 1e15 && nearest_double(static_cast<std::int64_t>(units), scale) == real)
    return static_cast<std::int64_t>(units);
  char room[kNumberRoom];
  return units_in({room, put_real(room, real)}, scale);
}

std::optional<Word> decimal_word(std::optional<Int128> units, Type to, TextBuffer& text) {
  return units ? word_for_units(to, *units, text) : std::nullopt;
}

std::optional<Word> from_text(std::string_view text, Type to, TextBuffer& made) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text.remove_suffix(text.size() - (text.find_last_not_of(' ') + 1));
  if (to.is_decimal()) return decimal_word(units_in(text, to.scale), to, made);
  if (to == Type::boolean) {
    if (text.size() > 5) return std::nullopt;
    const std::string word = lowered(text);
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
  char room[kDecimalRoom];
  const char* end = from == Type::integer ? put_integer(room, integer_of(value))
                    : from.is_decimal()   ? put_decimal(room, units_of(from, value), from.scale)
                    : from == Type::real  ? put_real(room, real_of(value))
                                          : put_time(room, integer_of(value), {});
  return text.add({room, static_cast<std::size_t>(end - room)});
}

std::optional<Word> convert_value(Word value, Type from, Type to, TextBuffer& text) {
  if (from == Type::text) return from_text(text_of(value), to, text);
  const bool is_real = from == Type::real;
  const Int128 units = units_of(from, value);
  switch (to.kind) {
    case TypeKind::text: return to_text(value, from, text);
    case TypeKind::real: return word_of(nearest_double(units, from.scale));
    case TypeKind::boolean: return is_real ? real_of(value) != 0 : units != 0;
    case TypeKind::integer:
      return is_real ? truncated(real_of(value))
                     : word_for_units(to, drop_digits(units, from.scale, Rounding::toward_zero), text);
    case TypeKind::decimal:
    case TypeKind::wide_decimal:
      return decimal_word(
          is_real ? units_in(real_of(value), to.scale) : rescaled(units, from.scale, to.scale), to, text);
    case TypeKind::timestamp: break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Word> try_convert(Call call, Word value) {
  return convert_value(value, call.site().from, call.site().to, call.text());
}

Word convert(Call call, Word value) {
  if (const std::optional<Word> converted = try_convert(call, value)) return *converted;
  const CallSite& site = call.site();
  const std::string text = value_text(site.from, value, {});
  const bool is_too_large = (site.from.is_decimal() || site.to.is_decimal()) && Numeral::of(text);
  const std::string cause =
      ": " + in_quotes(text) + (is_too_large ? " does not fit in a " : " is not a ") + name_of(site.to);
  fail_at(site, cause.c_str());
}

Time decimal_to_time(Call call, Word count, Time unit) {
  const Type from = call.site().from;
  const auto digits = static_cast<int>(std::ranges::find(kTenToThe, unit) - kTenToThe.begin());
  const auto time = rescaled(units_of(from, count), from.scale, digits);
  if (!time || !fits_64_bits(*time)) fail_at(call.site(), " is beyond the range of a timestamp");
  return static_cast<Time>(*time);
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
