#include "io/time/format_advice.hpp"

#include <algorithm>
#include <array>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/time/civil.hpp"

namespace weir::detail {
namespace {

bool reads_as_time(std::string_view text, std::string_view format) {
  const auto time = parse_formatted_time(text, format);
  return time && seconds_of(*time);
}

/// Gives each run of digits or letters its code, and keeps all else as it is.
class FormatGuess {
 public:
  /// `date_codes` are for the numbers of the date that are not a whole year, in their order.
  FormatGuess(std::string_view text, std::string_view date_codes) : rest_(text), date_codes_(date_codes) {}

  std::optional<std::string> make() && {
    while (!rest_.empty()) {
      if (take_offset()) continue;
      if (is_digit(rest_.front())) {
        if (!add_number(take_run(is_digit))) return std::nullopt;
      } else if (is_letter(rest_.front())) {
        if (!add_word(take_run(is_letter))) return std::nullopt;
      } else {
        if (rest_.front() == '%' || rest_.front() == '\'') return std::nullopt;
        format_ += rest_.front();
        rest_.remove_prefix(1);
      }
    }
    return format_;
  }

 private:
  [[nodiscard]] bool has(std::string_view code) const { return format_.find(code) != std::string::npos; }
  [[nodiscard]] bool has_year() const { return has("%Y") || has("%y"); }
  [[nodiscard]] bool is_after_time() const { return has("%M"); }

  std::string_view take_run(bool (*belongs)(char)) {
    const std::string_view run = rest_.substr(0, std::ranges::find_if_not(rest_, belongs) - rest_.begin());
    rest_.remove_prefix(run.size());
    return run;
  }

  /// The year may still follow it, as `date` writes it.
  bool take_offset() {
    const std::string_view word = rest_.substr(0, has_year() ? std::string_view::npos : rest_.find(' '));
    if ((!is_after_time() && word.find('+') != 0) || !parse_offset(word)) return false;
    format_ += is_letter(word.front()) ? "%Z" : "%z";
    rest_.remove_prefix(word.size());
    return true;
  }

  bool add_code(std::string_view& codes) {
    if (codes.empty()) return false;
    format_ += {'%', codes.front()};
    codes.remove_prefix(1);
    return true;
  }

  bool add_number(std::string_view digits) {
    const bool is_in_time = has("%H") && !format_.ends_with(' ') && !is_time_over_;
    is_time_over_ = has("%H") && !is_in_time;
    const bool has_date = has_year() && has("%d");
    if (is_in_time) return add_code(time_codes_);
    if (digits.size() == 4 && !has_year()) {
      format_ += "%Y";
    } else if (digits.size() == 8 && !has("%d")) {
      format_ += "%Y%m%d";
    } else if (has("%H") || (!has_date && !rest_.starts_with(':'))) {
      return add_code(date_codes_);
    } else {
      for (std::size_t size = 0; size < digits.size(); size += 2) add_code(time_codes_);
    }
    return true;
  }

  /// Any other word might be a zone, which the format would pass over.
  bool add_word(std::string_view word) {
    if (parse_formatted_time(word, "%b")) {
      format_ += "%b";
    } else if (parse_formatted_time(word, "%a")) {
      format_ += "%a";
    } else if (has("%H") && parse_formatted_time("1" + std::string(word), "%I%p")) {
      format_.replace(format_.find("%H"), 2, "%I") += "%p";
    } else if (word == "T" || word == "at") {
      format_ += word;
    } else {
      return false;
    }
    return true;
  }

  std::string_view rest_;
  std::string_view date_codes_;
  std::string_view time_codes_ = "HMSf";
  bool is_time_over_ = false;
  std::string format_;
};

}  // namespace

std::vector<std::string> formats_that_read(std::string_view text) {
  if (auto format = format_of_digits(text)) return {*format};
  constexpr std::size_t kLongestTime = 64;
  std::vector<std::string> formats;
  for (const std::string_view date_codes : {"dmy", "mdy", "dy"}) {
    const auto format = text.size() > kLongestTime ? std::nullopt : FormatGuess(text, date_codes).make();
    if (!format || format->find("%d") == std::string::npos) continue;
    const bool has_one_month =
        (format->find("%m") == std::string::npos) != (format->find("%b") == std::string::npos);
    if (has_one_month && reads_as_time(text, *format) && std::ranges::count(formats, *format) == 0)
      formats.push_back(*format);
  }
  return formats;
}

std::optional<std::string> format_of_digits(std::string_view text) {
  constexpr std::array<std::string_view, 5> kFormats{"%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S",
                                                     "%Y%m%d%H%M%S%f"};
  constexpr std::array<std::size_t, 5> kDigits{8, 10, 12, 14, 17};
  const auto* digits = std::ranges::find(kDigits, text.size());
  if (digits == kDigits.end() || !is_digits(text) || text < "1970" || text >= "2100") return std::nullopt;
  const std::string_view format = kFormats[digits - kDigits.begin()];
  return reads_as_time(text, format) ? std::optional<std::string>(format) : std::nullopt;
}

std::string advice_on_digits(std::string_view text) {
  std::optional<std::string> format = format_of_digits(text);
  // A time of day with a fraction and no marks, as in NYSE's TAQ.
  const bool has_thirds = text.size() == 9 || text.size() == 12 || text.size() == 15;
  if (!format && has_thirds && reads_as_time(text, "%H%M%S%f")) format = "%H%M%S%f";
  return "give --time-unit s, ms, us or ns, or " + (format ? time_format_option(*format) : "--time-format");
}

std::string time_format_option(const std::string& format) {
  return "--time-format '" + escaped(format) + "'";
}

}  // namespace weir::detail
