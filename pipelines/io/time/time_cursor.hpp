// The parts that every spelling of a time is made of.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "io/bytes/ascii.hpp"
#include "io/time/civil.hpp"

namespace weir::detail {

inline constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                          "may",       "june",     "july",     "august",
                                                          "september", "october",  "november", "december"};
inline constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                           "friday", "saturday", "sunday"};

/// Each `take` consumes what it names and returns true, or returns false.
class TimeCursor {
 public:
  explicit TimeCursor(std::string_view text) noexcept : rest_(text) {}

  [[nodiscard]] bool done() const noexcept { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const noexcept { return rest_; }
  [[nodiscard]] char peek(std::size_t ahead = 0) const noexcept {
    return ahead < rest_.size() ? rest_[ahead] : '\0';
  }

  bool take(char c) noexcept {
    if (done() || rest_.front() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_word(std::string_view word) noexcept {
    if (!same_but_for_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip_spaces() noexcept {
    while (is_space(peek())) rest_.remove_prefix(1);
  }

  bool take_number(std::size_t fewest, std::size_t most, int& value) noexcept {
    std::size_t size = 0;
    int number = 0;
    for (; size < most && is_digit(peek(size)); ++size) number = number * 10 + (rest_[size] - '0');
    if (size < fewest) return false;
    rest_.remove_prefix(size);
    value = number;
    return true;
  }

  /// A name in full or its first three letters; `number` counts from 1.
  bool take_name(std::span<const std::string_view> names, int& number) noexcept {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (take_word(names[i]) || take_word(names[i].substr(0, 3))) {
        number = static_cast<int>(i) + 1;
        return true;
      }
    }
    return false;
  }

  bool take_fraction(Time& nanoseconds) noexcept {
    constexpr std::array kScale{0, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1'000, 100, 10, 1};
    const std::size_t before = rest_.size();
    int digits = 0;
    if (!take_number(1, 9, digits)) return false;
    nanoseconds = Time{digits} * kScale[before - rest_.size()];
    if (peek() >= '5' && peek() <= '9') ++nanoseconds;
    while (is_digit(peek())) rest_.remove_prefix(1);
    return true;
  }

  bool take_offset(std::optional<int>& offset) noexcept {
    const bool named = take('Z') || take('z') || take_word("utc") || take_word("gmt");
    const bool west = take('-') || (!done() && peek() != '+' && take_word("\u2212"));
    if (!west && !take('+')) {
      if (named) offset = 0;
      return named;
    }
    int hours = 0;
    int minutes = 0;
    if (!take_number(1, 2, hours)) return false;
    if ((take(':') || is_digit(peek())) && !take_number(2, 2, minutes)) return false;
    offset = (west ? -60 : 60) * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
  }

 private:
  std::string_view rest_;
};

inline bool take_meridiem(TimeCursor& text, std::optional<bool>& afternoon) noexcept {
  if (text.take_word("am")) afternoon = false;
  if (!afternoon && text.take_word("pm")) afternoon = true;
  return afternoon.has_value();
}

inline bool apply_meridiem(std::optional<bool> afternoon, CivilTime& time) noexcept {
  if (!afternoon) return true;
  if (time.hour < 1 || time.hour > 12) return false;
  time.hour = time.hour % 12 + (*afternoon ? 12 : 0);
  return true;
}

}  // namespace weir::detail
