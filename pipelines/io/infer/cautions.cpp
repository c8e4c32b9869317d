// Notes on columns whose types, once settled, may not do what the author of the query expects.
#include <algorithm>
#include <array>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/infer/inference.hpp"
#include "io/infer/input_table.hpp"
#include "io/time/civil.hpp"
#include "io/time/format_advice.hpp"

namespace weir::detail {
namespace {

/// What makes an amount such as $1,200.50, -5 €, 3.5% or 18ms no number. Empty if the text is none.
std::string_view sign_of_amount(std::string_view text) {
  constexpr std::array<std::string_view, 26> kSigns{
      "$",  "\u20AC",  "\u00A3", "\u00A5", "\u20B9", "%", "USD", "EUR", "GBP", "JPY", "CHF", "ns", "us",
      "ms", "\u00B5s", "s",      "m",      "h",      "k", "K",   "M",   "B",   "kB",  "KB",  "MB", "GB"};
  const auto* found = std::ranges::find_if(kSigns, [text](std::string_view sign) {
    // A letter before digits is more likely part of a name.
    const std::size_t at = text.find(sign);
    if (at == std::string_view::npos || (sign.size() < 3 && is_letter(sign.front()) && !text.ends_with(sign)))
      return false;
    std::string rest = std::string(text).erase(at, sign.size());
    std::erase_if(rest, [](char c) { return c == '(' || c == ')' || c == ' '; });
    std::string scratch;
    return parse_number(rest, Decimals::either, scratch).kind != NumberKind::none;
  });
  return found == kSigns.end() ? "" : *found;
}

/// It takes out only that sign, so a value with another fails the run and is not misread.
std::string amount_in(const std::string& name, std::string_view example, std::string_view sign) {
  std::string number(example);
  std::erase_if(number, [](char c) { return !is_digit(c) && c != '.' && c != ','; });
  const bool has_comma = evident_decimal_mark(number) == ',';
  const std::string bare = "regexp_replace(" + name_in_query(name) + ", '" +
                           (sign == "$" ? "[$]" : std::string(sign)) + (has_comma ? "|[. ]" : "|[, ]") +
                           "', '', 'g')";
  return "cast(" + (has_comma ? "replace(" + bare + ", ',', '.')" : bare) + " as double)";
}

/// For times whose order as text is not theirs, such as 9:30 or 12/31/2024: the options that read them.
std::string options_for_times(const std::string& name, const std::string& example,
                              const std::string& format) {
  const bool is_in_order = is_digits(example.substr(0, 4)) || example.find(':') == 2;
  if (is_in_order) return "";
  std::string options = schema_option(name, Type::timestamp);
  if (format.empty() ? parse_usual_time(example) : parse_formatted_time(example, format)) return options;
  const char* joint = " with ";
  const std::vector<std::string> formats = formats_that_read(example);
  for (const std::string& one : formats) options += std::exchange(joint, " or ") + time_format_option(one);
  return formats.empty() ? "" : options;
}

}  // namespace

std::string name_in_query(const std::string& name) {
  const bool is_word =
      std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
  return is_word && name.find_first_of("0123456789") != 0 ? name : "`" + escaped(name) + "`";
}

std::string caution_on_time_of_day(const std::string& column, const std::string& zone) {
  const std::string local = zone.empty()
                                ? name_in_query(column)
                                : "(" + name_in_query(column) + " AT TIME ZONE '" + escaped(zone) + "')";
  return cite(column) +
         " has dates, and is compared with a time of day, which falls on 1970-01-01; compare " + local +
         "::time with that";
}

std::string InputTable::caution_on_text(std::size_t column) const {
  const ColumnFacts& facts = columns_[column];
  const Evidence& seen = facts.evidence;
  const std::string& name = info_.columns[column].name;
  const std::string& word = seen.first_word;
  const std::string among =
      "reading " + cite(name) + " as text, since it holds " + cite(word) + " among its ";
  if (!word.empty() && facts.types.size() > 1 && seen.numbers() * 2 >= seen.values)
    return among + "numbers; --schema overrides this";
  if (!facts.is_amount && !facts.is_ordered) return "";
  if (!word.empty() && seen[Evidence::instant] * 2 >= seen.values)
    return among + "times; if that is no time, give --null " + cite(word);
  if (const std::string_view sign = sign_of_amount(word); !sign.empty()) {
    return cite(name) + " is text, in which 99 comes after 100, since it holds " + cite(word) +
           "; for amounts, write " + amount_in(name, word, sign);
  }
  const std::string options = options_for_times(name, seen.first_value, time_.format);
  if (options.empty()) return "";
  return cite(name) + " is ordered as text, not by time, and holds " + cite(seen.first_value) + "; give " +
         options;
}

void InputTable::add_cautions() {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!columns_[i].is_named || columns_[i].is_given) continue;
    const Evidence& seen = columns_[i].evidence;
    const std::string& name = info_.columns[i].name;
    const Type type = info_.columns[i].type;
    if (std::string note = type == Type::text ? caution_on_text(i) : ""; !note.empty())
      info_.notes.push_back(std::move(note));
    const auto& merged = seen.spellings.merged(type == Type::real);
    if (merged && type.is_number() && i != info_.time_column) {
      info_.notes.push_back(cite(merged->first) + " and " + cite(merged->second) + " are one key, since " +
                            cite(name) + " is a number; to keep them apart, give " +
                            schema_option(name, Type::text));
    }
  }
  for (const auto& [name, literal] : compared_) caution_on_comparison(name, literal);
}

void InputTable::caution_on_comparison(const std::string& name, const std::string& literal) {
  const auto column = find_column(info_.columns, name);
  const auto time = parse_usual_time(trimmed(literal));
  if (!column || !time) return;
  const Evidence& seen = columns_[*column].evidence;
  const bool has_dates = seen[Evidence::instant] > 0 || holds_dates(seen, time_.format) || seen.time_unit() ||
                         (column == info_.time_column && info_.time_of_day);
  std::string note;
  if (!time->has_date && has_dates) {
    note = caution_on_time_of_day(name, time_.zone);
  } else if (time->has_date && holds_times_of_day(seen)) {
    note = cite(name) + " has only a time of day, which falls on 1970-01-01, and is compared with a date";
  }
  if (!note.empty()) info_.note_once(note);
}

}  // namespace weir::detail
