#include "query/expression/kernels/time_format.hpp"

#include <algorithm>

#include "query/expression/kernels/times.hpp"

namespace weir::detail::expr::kernels {
namespace {

using Piece = TimeFormat::Piece;

constexpr std::size_t kWidestPiece = 9;
constexpr std::size_t kLongestTimeText = 1024;

constexpr std::string_view kDayNames[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                          "Thursday", "Friday", "Saturday"};
constexpr std::string_view kMonthNames[] = {"",        "January",  "February", "March",  "April",
                                            "May",     "June",     "July",     "August", "September",
                                            "October", "November", "December"};
constexpr std::string_view kHalfDayNames[] = {"AM", "PM"};

constexpr std::pair<char, Piece> kSpecifiers[] = {
    {'a', {weekday_of, 3, kDayNames}},
    {'A', {weekday_of, kWidestPiece, kDayNames}},
    {'b', {month_of, 3, kMonthNames}},
    {'h', {month_of, 3, kMonthNames}},
    {'B', {month_of, kWidestPiece, kMonthNames}},
    {'p', {[](Time time) { return hour_of(time) / 12; }, 2, kHalfDayNames}},
    {'Y', {year_of, 4}},
    {'G', {iso_year_of, 4}},
    {'y', {[](Time time) { return year_of(time) % 100; }, 2}},
    {'m', {month_of, 2}},
    {'d', {day_of, 2}},
    {'j', {day_of_year, 3}},
    {'w', {weekday_of, 1}},
    {'u', {iso_weekday_of, 1}},
    {'U', {[](Time time) { return (day_of_year(time) + 6 - weekday_of(time)) / 7; }, 2}},
    {'W', {[](Time time) { return (day_of_year(time) + 7 - iso_weekday_of(time)) / 7; }, 2}},
    {'V', {iso_week_of, 2}},
    {'H', {hour_of, 2}},
    {'I', {[](Time time) { return (hour_of(time) + 11) % 12 + 1; }, 2}},
    {'M', {minute_of, 2}},
    {'S', {second_of, 2}},
    {'g', {[](Time time) { return time_of_day(time) % kSecond / 1'000'000; }, 3}},
    {'f', {[](Time time) { return time_of_day(time) % kSecond / 1'000; }, 6}},
    {'n', {[](Time time) { return time_of_day(time) % kSecond; }, 9}},
    {'%', {.character = '%'}}};

constexpr std::string_view kMayBeUnpadded = "ymdjHIMS";

// A timestamp carries no zone, so it has no offset and no name to show.
constexpr std::pair<char, std::string_view> kShorthands[] = {
    {'c', "%Y-%m-%d %H:%M:%S"}, {'x', "%Y-%m-%d"}, {'X', "%H:%M:%S"},
    {'T', "%H:%M:%S"},          {'z', "+00"},      {'Z', ""}};

void add_pieces(std::string_view format, std::vector<Piece>& pieces) {
  while (!format.empty()) {
    const bool is_unpadded = format.starts_with("%-");
    const std::size_t size = is_unpadded ? 3 : format.starts_with('%') ? 2 : 1;
    const std::string_view spelled = format.substr(0, size);
    format.remove_prefix(spelled.size());
    const char code = spelled.back();
    const auto* specifier = std::ranges::find(kSpecifiers, code, &std::pair<char, Piece>::first);
    const auto* shorthand = std::ranges::find(kShorthands, code, &std::pair<char, std::string_view>::first);
    if (size == 1) {
      pieces.push_back({.character = code});
    } else if (spelled.size() < size ||
               (is_unpadded && kMayBeUnpadded.find(code) == std::string_view::npos) ||
               (specifier == std::end(kSpecifiers) && shorthand == std::end(kShorthands))) {
      throw EvaluationError("strftime has no specifier " + in_quotes(spelled) + "; write %% for a % sign");
    } else if (specifier != std::end(kSpecifiers)) {
      pieces.push_back(is_unpadded ? Piece{specifier->second.number, 1} : specifier->second);
    } else {
      add_pieces(shorthand->second, pieces);
    }
  }
}

char* put_piece(char* out, const Piece& piece, Time time) {
  if (piece.number == nullptr) return std::fill_n(out, 1, piece.character);
  std::int64_t number = piece.number(time);
  if (piece.names != nullptr) return out + piece.names[number].copy(out, piece.digits);
  char* end = out;
  for (; number != 0 || end < out + piece.digits; number /= 10) *end++ = static_cast<char>('0' + number % 10);
  std::reverse(out, end);
  return end;
}

}  // namespace

std::optional<TimeFormat> TimeFormat::from(String format) {
  if (format.view().empty()) throw EvaluationError("strftime needs a format, such as '%Y-%m-%d'");
  TimeFormat compiled;
  add_pieces(format.view(), compiled.pieces);
  std::size_t longest = 0;
  for (const Piece& piece : compiled.pieces) longest += piece.number == nullptr ? 1 : kWidestPiece;
  if (longest > kLongestTimeText) throw EvaluationError("this format is too long; join shorter ones with ||");
  return compiled;
}

String format_time(Call call, Time time, const TimeFormat& format) {
  char room[kLongestTimeText];
  char* end = room;
  for (const Piece& piece : format.pieces) end = put_piece(end, piece, time);
  return {call.text().add({room, end})};
}

}  // namespace weir::detail::expr::kernels
