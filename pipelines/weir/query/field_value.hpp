// How the value of a host's field becomes a word, and back.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "weir/decimal.hpp"
#include "weir/query/wide_word.hpp"
#include "weir/symbol.hpp"
#include "weir/time.hpp"
#include "weir/typed/getter.hpp"

namespace weir::detail {

/// Has `kType`, `encode(value, text)` and, unless the value cannot own its text, `decode(word, value)`.
template <class T>
struct FieldValue {};

template <std::integral T>
struct FieldValue<T> {
  static constexpr Type kType = std::is_same_v<T, bool> ? Type::boolean : Type::integer;

  static Word encode(T value, TextBuffer& /*text*/) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(Word)) {
      if (integer_of(value) < 0)
        throw std::overflow_error(std::to_string(value) + " does not fit in a query's long");
    }
    if constexpr (sizeof(T) > sizeof(Word)) {
      if (static_cast<T>(static_cast<std::int64_t>(value)) != value)
        throw std::overflow_error(
            "a value does not fit in a query's long; name its field with weir::decimal<0>");
    }
    return word_of(static_cast<std::int64_t>(value));
  }
  static void decode(const Word& word, T& value) {
    value = static_cast<T>(word);
    if (static_cast<std::int64_t>(value) != integer_of(word) ||
        (std::is_unsigned_v<T> && integer_of(word) < 0)) {
      throw std::overflow_error(std::to_string(integer_of(word)) + " does not fit in its field");
    }
  }
};

template <std::floating_point T>
struct FieldValue<T> {
  static constexpr Type kType = Type::real;

  static Word encode(T value, TextBuffer& /*text*/) noexcept { return word_of(static_cast<double>(value)); }
  static void decode(const Word& word, T& value) noexcept { value = static_cast<T>(real_of(word)); }
};

template <int kScale, class Units>
struct FieldValue<Decimal<kScale, Units>> {
  static constexpr Type kType = Integer128<Units> ? Type::wide_decimal(kScale) : Type::decimal(kScale);

  static Word encode(Decimal<kScale, Units> value, [[maybe_unused]] TextBuffer& text) {
    if constexpr (Integer128<Units>) {
      if (!fits_digits(value.units)) throw std::overflow_error("a decimal has more than 38 digits");
      return wide_word(value.units, text);
    } else {
      return word_of(value.units);
    }
  }
  static void decode(const Word& word, Decimal<kScale, Units>& value) noexcept {
    value.units = static_cast<Units>(units_of(kType, word));
  }
};

template <class T>
  requires std::is_enum_v<T>
struct FieldValue<T> {
  using Inner = FieldValue<std::underlying_type_t<T>>;
  static constexpr Type kType = Inner::kType;

  static Word encode(T value, TextBuffer& text) {
    return Inner::encode(static_cast<std::underlying_type_t<T>>(value), text);
  }
  static void decode(const Word& word, T& value) {
    std::underlying_type_t<T> inner{};
    Inner::decode(word, inner);
    value = static_cast<T>(inner);
  }
};

/// A count of its own ticks.
template <class Rep, class Period>
struct FieldValue<std::chrono::duration<Rep, Period>> {
  using Duration = std::chrono::duration<Rep, Period>;
  static constexpr Type kType = FieldValue<Rep>::kType;

  static Word encode(Duration value, TextBuffer& text) {
    return FieldValue<Rep>::encode(value.count(), text);
  }
  static void decode(const Word& word, Duration& value) {
    Rep count{};
    FieldValue<Rep>::decode(word, count);
    value = Duration(count);
  }
};

template <class Clock, class Duration>
struct FieldValue<std::chrono::time_point<Clock, Duration>> {
  using Point = std::chrono::time_point<Clock, Duration>;
  static constexpr Type kType = Type::timestamp;

  static Word encode(Point value, TextBuffer& /*text*/) noexcept { return word_of(to_time(value)); }
  static void decode(const Word& word, Point& value) noexcept {
    value = Point(std::chrono::duration_cast<Duration>(std::chrono::nanoseconds(integer_of(word))));
  }
};

struct TextValue {
  static constexpr Type kType = Type::text;

  static Word encode(std::string_view value, TextBuffer& text) { return text.add(value); }

  /// Into an array that a zero byte ends, unless the text fills it.
  static void decode_array(const Word& word, char* array, std::size_t size) {
    const std::string_view text = text_of(word);
    if (text.size() > size) throw std::length_error("'" + std::string(text) + "' does not fit in its field");
    std::fill(std::copy(text.begin(), text.end(), array), array + size, '\0');
  }
};

template <>
struct FieldValue<std::string_view> : TextValue {};
template <>
struct FieldValue<std::string> : TextValue {};
template <>
struct FieldValue<const char*> : TextValue {};

template <std::size_t kSize>
struct FieldValue<char[kSize]> : TextValue {
  static Word encode(const char (&value)[kSize], TextBuffer& text) { return text.add_array<kSize>(value); }
  static void decode(const Word& word, char (&value)[kSize]) { decode_array(word, value, kSize); }
};

/// A letter, such as a side of 'B' or 'S'. Signed and unsigned char are numbers.
template <>
struct FieldValue<char> : TextValue {
  static Word encode(char value, TextBuffer& /*text*/) noexcept {
    return short_text({&value, value == '\0' ? 0U : 1U});
  }
  static void decode(const Word& word, char& value) { decode_array(word, &value, 1); }
};

template <std::size_t kCapacity>
struct FieldValue<BasicSymbol<kCapacity>> : TextValue {
  static Word encode(const BasicSymbol<kCapacity>& value, TextBuffer& text) {
    static_assert(sizeof(value) == kCapacity);
    return text.add_array<kCapacity>(reinterpret_cast<const char*>(&value));
  }
  static void decode(const Word& word, BasicSymbol<kCapacity>& value) { value = text_of(word); }
};

template <class T>
concept Decodable = requires(Word word, T& value) { FieldValue<T>::decode(word, value); };

template <class T>
concept FieldType = requires { FieldValue<typename WithoutOptional<T>::type>::kType; };

}  // namespace weir::detail
