// Times that are read by the codes of a --time-format.
#include <chrono>

#include "io/time/civil.hpp"
#include "io/time/time_cursor.hpp"

namespace weir::detail {
namespace {

class FormatReader {
 public:
  explicit FormatReader(std::string_view text) noexcept : text_(text) {}

  std::optional<CivilTime> read(std::string_view format) noexcept {
    if (!take_all(format) || !text_.done()) return std::nullopt;
    if (!apply_meridiem(afternoon_, time_) || !apply_day_of_year()) return std::nullopt;
    return time_;
  }

 private:
  bool take_all(std::string_view format) noexcept {
    for (std::size_t i = 0; i < format.size(); ++i) {
      if (is_space(format[i])) {
        text_.skip_spaces();
      } else if (format.substr(i).starts_with(".%f") && text_.peek() != '.') {
        i += 2;  // Many programs leave out a fraction of zero.
      } else if (const std::size_t codes = take_unpadded(format, i); codes > 0) {
        i += codes - 1;
      } else if (!(format[i] == '%' ? take_code(format[++i]) : text_.take(format[i]))) {
        return false;
      }
    }
    return true;
  }

  /// Written as a number, 01:30 is 130, of which %H alone would take 13. Returns how much of `format` it met.
  std::size_t take_unpadded(std::string_view format, std::size_t at) noexcept {
    const std::string_view rest = format.substr(at);
    if (!rest.starts_with("%H%M") || (at >= 2 && format[at - 2] == '%')) return 0;
    const std::size_t width = rest.starts_with("%H%M%S") ? 6 : 4;
    const bool is_padded = text_.peek() == '0' && is_digit(text_.peek(1));
    int number = 0;
    if (is_padded || rest.substr(width).starts_with('%') || !text_.take_number(1, width, number)) return 0;
    if (width == 4) number *= 100;
    time_.has_time = true;
    time_.hour = number / 10'000;
    time_.minute = number / 100 % 100;
    time_.second = number % 100;
    return width;
  }

  bool take_code(char code) noexcept {
    int weekday = 0;
    switch (code) {
      case 'Y': return take_year(4);
      case 'y': return take_year(2);
      case 'm': return text_.take_number(1, 2, time_.month);
      case 'b':
      case 'B': return text_.take_name(kMonths, time_.month);
      case 'e': text_.skip_spaces(); [[fallthrough]];
      case 'd': return text_.take_number(1, 2, time_.day);
      case 'j': return text_.take_number(1, 3, day_of_year_.emplace());
      case 'a':
      case 'A': return text_.take_name(kWeekdays, weekday);
      case 'H':
      case 'I': time_.has_time = true; return text_.take_number(1, 2, time_.hour);
      case 'p': return take_meridiem(text_, afternoon_);
      case 'M': return text_.take_number(1, 2, time_.minute);
      case 'S': return text_.take_number(1, 2, time_.second);
      case 'f': return text_.take_fraction(time_.fraction);
      case 'z':
      case 'Z': return text_.take_offset(time_.offset);
      case 'F': return take_all("%Y-%m-%d");
      case 'D': return take_all("%m/%d/%y");
      case 'T': return take_all("%H:%M:%S");
      case 'R': return take_all("%H:%M");
      default: return text_.take(code);
    }
  }

  bool take_year(std::size_t digits) noexcept {
    time_.has_date = true;
    if (!text_.take_number(digits, digits, time_.year)) return false;
    if (digits == 2) time_.year += time_.year < 69 ? 2000 : 1900;  // As POSIX has it.
    return true;
  }

  bool apply_day_of_year() noexcept {
    if (!day_of_year_) return true;
    using namespace std::chrono;
    const year_month_day date{sys_days{year{time_.year} / January / 1} + days{*day_of_year_ - 1}};
    time_.month = static_cast<int>(static_cast<unsigned>(date.month()));
    time_.day = static_cast<int>(static_cast<unsigned>(date.day()));
    return date.year() == year{time_.year};
  }

  TimeCursor text_;
  CivilTime time_;
  std::optional<bool> afternoon_;
  std::optional<int> day_of_year_;
};

}  // namespace

std::optional<CivilTime> parse_formatted_time(std::string_view text, std::string_view format) noexcept {
  return FormatReader(text).read(format);
}

std::optional<std::string_view> unknown_time_code(std::string_view format) noexcept {
  constexpr std::string_view kCodes = "YymbBedjaAHIpMSfzZFDTR%";
  for (std::size_t i = format.find('%'); i != std::string_view::npos; i = format.find('%', i + 2)) {
    if (i + 1 == format.size() || kCodes.find(format[i + 1]) == std::string_view::npos) {
      return format.substr(i, 2);
    }
  }
  return std::nullopt;
}

}  // namespace weir::detail
