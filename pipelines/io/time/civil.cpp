#include "io/time/civil.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <tuple>

#include "io/bytes/ascii.hpp"
#include "io/time/time_cursor.hpp"

namespace weir::detail {
namespace {

/// 25 Mar 2024, 25/Mar/2024 or March 25, 2024, perhaps after a weekday: the name leaves no doubt.
bool take_date_with_name(TimeCursor& text, CivilTime& time) noexcept {
  const auto take_gap = [&] {
    const bool has_mark = text.take(',') || text.take('-') || text.take('/');
    return text.take(' ') || has_mark;
  };
  if (int weekday = 0; text.take_name(kWeekdays, weekday) && !take_gap()) return false;
  const bool has_day_and_month =
      is_digit(text.peek())
          ? text.take_number(1, 2, time.day) && take_gap() && text.take_name(kMonths, time.month)
          : text.take_name(kMonths, time.month) && take_gap() && text.take_number(1, 2, time.day);
  return has_day_and_month && take_gap() && text.take_number(4, 4, time.year);
}

bool take_date(TimeCursor& text, CivilTime& time) noexcept {
  if (!text.take_number(4, 4, time.year)) return take_date_with_name(text, time);
  const char mark = text.peek();
  if (mark == '-' || mark == '/' || mark == '.') {
    return text.take(mark) && text.take_number(1, 2, time.month) && text.take(mark) &&
           text.take_number(1, 2, time.day);
  }
  // Eight digits alone are a number.
  return text.take_number(2, 2, time.month) && text.take_number(2, 2, time.day) && !text.done();
}

/// Of a part of the time that lasts so many seconds, if there is one.
bool take_fraction_of(int seconds, TimeCursor& text, CivilTime& time) noexcept {
  if (!text.take('.') && !text.take(',')) return true;
  const bool has_digits = text.take_fraction(time.fraction);
  time.fraction *= seconds;
  return has_digits;
}

/// After ISO 8601's T it may lack colons, and end with the hour or with a fraction of any part.
bool take_time_of_day(TimeCursor& text, CivilTime& time, bool after_t) noexcept {
  if (!text.take_number(1, 2, time.hour)) return false;
  if (text.take(':')) {
    if (!text.take_number(2, 2, time.minute)) return false;
    if (!text.take(':')) return !after_t || take_fraction_of(60, text, time);
  } else {
    if (!after_t) return false;
    if (!text.take_number(2, 2, time.minute)) return take_fraction_of(3600, text, time);
    if (!is_digit(text.peek())) return take_fraction_of(60, text, time);
  }
  return text.take_number(2, 2, time.second) && take_fraction_of(1, text, time);
}

/// What may follow the time and its offset: a zone's name, bare or in brackets, and Go's monotonic clock.
bool read_zone_name(std::string_view text, CivilTime& time) noexcept {
  const bool in_brackets = text.starts_with('[') && text.ends_with(']');
  if (in_brackets) {
    text = text.substr(1, text.size() - 2);
    if (text.starts_with('!')) text.remove_prefix(1);
  } else if (time.offset) {
    if (!text.starts_with(' ')) return false;
    text = text.substr(1, text.find(" m=") - 1);
    if (parse_offset(text)) return true;  // Go repeats the offset of a zone that has no abbreviation.
  }
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_of_name = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("/_+-").find(c) < 4;
  };
  const bool is_abbreviation = text.size() >= 3 && text.size() <= 5 && std::ranges::all_of(text, is_capital);
  const bool is_name = !text.empty() && is_capital(text.front()) && std::ranges::all_of(text, is_of_name) &&
                       (in_brackets || text.find('/') != std::string_view::npos);
  if (!time.offset) time.offset = parse_offset(text);
  if (!time.offset) time.zone = text;
  return is_abbreviation || is_name;
}

/// kdb+'s timespan, such as 0D09:30:00.
bool take_days(TimeCursor& text, CivilTime& time) noexcept {
  return text.take_number(1, 3, time.days) && text.take('D');
}

/// The spelling of nearly all times, up to the second. Its parts have fixed places.
constexpr std::string_view kCommonForm = "2024-03-25T14:30:01";

bool read_common_form(std::string_view text, CivilTime& time) noexcept {
  if (text.size() < kCommonForm.size() || text[4] != '-' || text[7] != '-' ||
      (text[10] != 'T' && text[10] != ' ') || text[13] != ':' || text[16] != ':')
    return false;
  bool are_digits = true;
  const auto two_digits = [&](std::size_t at) {
    are_digits &= is_digit(text[at]) && is_digit(text[at + 1]);
    return (text[at] - '0') * 10 + (text[at + 1] - '0');
  };
  const std::array parts{two_digits(0) * 100 + two_digits(2),
                         two_digits(5),
                         two_digits(8),
                         two_digits(11),
                         two_digits(14),
                         two_digits(17)};
  if (!are_digits) return false;
  std::tie(time.year, time.month, time.day, time.hour, time.minute, time.second) = std::tuple_cat(parts);
  time.has_date = true;
  return true;
}

/// All that follows the digits of the time of day.
bool read_after_time(TimeCursor text, CivilTime& time) noexcept {
  time.has_time = true;
  text.skip_spaces();
  if (text.done()) return true;
  if (std::optional<bool> afternoon; !text.rest().starts_with("America/") && take_meridiem(text, afternoon)) {
    if (!apply_meridiem(afternoon, time)) return false;
    text.skip_spaces();
    if (text.done()) return true;
  }
  const std::string_view rest = text.rest();
  if (text.take_offset(time.offset) && (text.done() || read_zone_name(text.rest(), time))) return true;
  time.offset.reset();
  return read_zone_name(rest, time);
}

bool read_time(TimeCursor text, CivilTime& time, bool after_t) noexcept {
  return take_time_of_day(text, time, after_t) && read_after_time(text, time);
}

/// Days from the first of January to a day of ISO 8601's weeks, of which the first has 4 January.
std::optional<int> take_week_day(TimeCursor& text, int year_number) noexcept {
  using namespace std::chrono;
  int week = 0;
  int day = 1;
  if (!text.take_number(2, 2, week)) return std::nullopt;
  if ((text.take('-') || is_digit(text.peek())) && !text.take_number(1, 1, day)) return std::nullopt;
  const sys_days fourth{year{year_number} / January / 4};
  const sys_days monday = fourth - (weekday{fourth} - Monday) + weeks{week - 1};
  if (day < 1 || day > 7 || year_month_day{monday + days{3}}.year() != year{year_number}) return std::nullopt;
  return static_cast<int>((monday - fourth).count()) + 3 + day - 1;
}

}  // namespace

std::optional<CivilTime> parse_usual_time(std::string_view text) noexcept {
  TimeCursor cursor(text);
  CivilTime time;
  if (read_common_form(text, time)) {
    cursor = TimeCursor(text.substr(kCommonForm.size()));
    if (!take_fraction_of(1, cursor, time) || !read_after_time(cursor, time)) return std::nullopt;
    return time;
  }
  bool after_t = false;
  if (cursor.peek(1) != ':' && cursor.peek(2) != ':') {
    if (!take_date(cursor, time)) {
      cursor = TimeCursor(text);
      time = {};
      const bool is_time_alone = (cursor.peek(3) == ':' && cursor.take('T')) || take_days(cursor, time);
      return is_time_alone && read_time(cursor, time, false) ? std::optional(time) : std::nullopt;
    }
    time.has_date = true;
    if (cursor.done()) return time;
    after_t = cursor.take('T') || cursor.take('t');
    if (!after_t && !cursor.take(' ') && !cursor.take('-') && !cursor.take('D') && !cursor.take(':')) {
      return std::nullopt;
    }
  }
  if (!read_time(cursor, time, after_t)) return std::nullopt;
  return time;
}

std::optional<CivilTime> parse_rare_time(std::string_view text) noexcept {
  TimeCursor cursor(text);
  CivilTime time;
  time.has_date = true;
  if (!cursor.take_number(4, 4, time.year)) return std::nullopt;
  const bool has_dash = cursor.take('-');
  if (cursor.take('W')) {
    const std::optional<int> days = take_week_day(cursor, time.year);
    if (!days) return std::nullopt;
    time.days = *days;
  } else if (cursor.take_number(3, 3, time.days)) {
    const int last = std::chrono::year{time.year}.is_leap() ? 365 : 364;
    if (--time.days < 0 || time.days > last || (!has_dash && cursor.done())) return std::nullopt;
  } else if (!has_dash || !cursor.take_number(2, 2, time.month) || !cursor.done()) {
    return std::nullopt;
  }
  if (cursor.done() || (cursor.take('T') && read_time(cursor, time, true))) return time;
  return std::nullopt;
}

std::optional<int> parse_offset(std::string_view text) noexcept {
  TimeCursor cursor(text);
  std::optional<int> offset;
  return cursor.take_offset(offset) && cursor.done() ? offset : std::nullopt;
}

std::optional<std::int64_t> seconds_of(const CivilTime& time) noexcept {
  using namespace std::chrono;
  const year_month_day date = year{time.year} / time.month / time.day;
  const bool ends_day = time.hour == 24 && time.minute == 0 && time.second == 0 && time.fraction == 0;
  if (!date.ok() || (time.hour > 23 && !ends_day) || time.minute > 59 || time.second > 60) {
    return std::nullopt;
  }
  const std::int64_t day_number = sys_days{date}.time_since_epoch().count() + time.days;
  return ((day_number * 24 + time.hour) * 60 + time.minute) * 60 + time.second;
}

}  // namespace weir::detail
