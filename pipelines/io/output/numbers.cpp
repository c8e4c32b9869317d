#include "io/output/numbers.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string_view>

#include "weir/query/wide_word.hpp"

namespace weir::detail {
namespace {

constexpr Time kSecond = 1'000'000'000;

char* put_text(char* out, std::string_view text) noexcept { return std::ranges::copy(text, out).out; }

template <int kDigits>
char* put_padded(char* out, std::uint32_t value) noexcept {
  for (int place = kDigits; place-- > 0; value /= 10) out[place] = static_cast<char>('0' + value % 10);
  return out + kDigits;
}

/// Most prices and sizes are a whole number of millionths, and those need no search for their shortest
/// form: no two decimals of at most 15 digits are the same double. Returns null for other values.
char* put_millionths(char* out, double magnitude) noexcept {
  constexpr std::int64_t kMillion = 1'000'000;
  if (!(magnitude >= 1e-4 && magnitude < 1e9)) return nullptr;
  const double half_up = magnitude * kMillion + 0.5;
  const auto millionths = static_cast<std::int64_t>(half_up);
  if (static_cast<double>(millionths) / kMillion != magnitude) return nullptr;
  out = put_integer(out, millionths / kMillion);
  *out++ = '.';
  char* end = put_padded<6>(out, static_cast<std::uint32_t>(millionths % kMillion));
  while (end > out + 1 && end[-1] == '0') --end;
  return end;
}

char* put_count(char* out, Time time, Time unit) noexcept {
  if (unit == 1) return put_integer(out, time);
  const Time whole = time / unit;
  const Time rest = std::abs(time % unit);
  if (time < 0) *out++ = '-';
  out = put_integer(out, std::abs(whole));
  if (rest == 0) return out;
  *out++ = '.';
  out = put_padded<9>(out, static_cast<std::uint32_t>(rest * (kSecond / unit)));
  while (out[-1] == '0') --out;
  return out;
}

char* put_iso(char* out, Time time) noexcept {
  namespace chrono = std::chrono;
  const bool borrows = time % kSecond < 0;
  const auto nanoseconds = static_cast<std::uint32_t>(time % kSecond + (borrows ? kSecond : 0));
  const chrono::sys_seconds second{chrono::seconds{time / kSecond - (borrows ? 1 : 0)}};
  const auto midnight = chrono::floor<chrono::days>(second);
  const chrono::year_month_day date{midnight};
  const auto of_day = static_cast<std::uint32_t>((second - midnight).count());

  put_text(out, "YYYY-MM-DDThh:mm:ss.");
  put_padded<4>(out, static_cast<std::uint32_t>(static_cast<int>(date.year())));
  put_padded<2>(out + 5, static_cast<unsigned>(date.month()));
  put_padded<2>(out + 8, static_cast<unsigned>(date.day()));
  put_padded<2>(out + 11, of_day / 3600);
  put_padded<2>(out + 14, of_day / 60 % 60);
  out = put_padded<2>(out + 17, of_day % 60);
  if (nanoseconds != 0) {
    out = put_padded<9>(out + 1, nanoseconds);
    out -= nanoseconds % 1'000'000 == 0 ? 6 : nanoseconds % 1'000 == 0 ? 3 : 0;
  }
  *out++ = 'Z';
  return out;
}

}  // namespace

char* put_real(char* out, double value) noexcept {
  if (std::isnan(value)) return put_text(out, "NaN");
  if (std::signbit(value)) *out++ = '-';
  const double magnitude = std::fabs(value);
  if (char* end = put_millionths(out, magnitude)) return end;
  if (std::isinf(value)) return put_text(out, "Infinity");
  char* end = fmt::format_to(out, FMT_COMPILE("{}"), magnitude);
  const bool looks_whole = std::none_of(out, end, [](char c) { return c == '.' || c == 'e'; });
  return looks_whole ? put_text(end, ".0") : end;
}

char* put_decimal(char* out, Int128 units, int scale) noexcept {
  if (units < 0) *out++ = '-';
  std::array<char, kDecimalRoom> room{};
  const Uint128 magnitude = magnitude_of(units);
  const char* end = fits_64_bits(units) ? fmt::format_to(room.data(), FMT_COMPILE("{}"),
                                                         static_cast<std::uint64_t>(magnitude))
                                        : fmt::format_to(room.data(), FMT_COMPILE("{}"), magnitude);
  const std::string_view digits(room.data(), end);
  const auto whole = static_cast<std::size_t>(std::max<std::ptrdiff_t>(std::ssize(digits) - scale, 0));
  out = put_text(out, whole == 0 ? "0" : digits.substr(0, whole));
  *out++ = '.';
  const std::string_view fraction = digits.substr(whole);
  const std::size_t last = fraction.find_last_not_of('0');
  if (last == std::string_view::npos) return put_text(out, "0");
  return put_text(std::fill_n(out, scale - std::ssize(fraction), '0'), fraction.substr(0, last + 1));
}

char* put_time(char* out, Time time, TimeStyle style) noexcept {
  return style.iso ? put_iso(out, time) : put_count(out, time, style.unit);
}

std::string time_text(Time time, TimeStyle style) {
  std::array<char, kNumberRoom> text{};
  return {text.data(), put_time(text.data(), time, style)};
}

std::string value_text(Type type, const Word& word, TimeStyle style) {
  std::array<char, kDecimalRoom> number{};
  switch (type.kind) {
    case TypeKind::integer: return {number.data(), put_integer(number.data(), integer_of(word))};
    case TypeKind::real: return {number.data(), put_real(number.data(), real_of(word))};
    case TypeKind::decimal:
    case TypeKind::wide_decimal:
      return {number.data(), put_decimal(number.data(), units_of(type, word), type.scale)};
    case TypeKind::text: return std::string(text_of(word));
    case TypeKind::boolean: return word != 0 ? "true" : "false";
    case TypeKind::timestamp: break;
  }
  return time_text(integer_of(word), style);
}

}  // namespace weir::detail
