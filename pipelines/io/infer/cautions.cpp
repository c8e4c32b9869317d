// Notes on columns whose types, once settled, may not do what the author of the query expects.
#include <algorithm>
#include <array>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/infer/inference.hpp"
#include "io/infer/input_table.hpp"
#include "io/time/civil.hpp"

namespace weir::detail {
namespace {

/// Such as $1,200.50, -5 €, (12.00), 3.5% or USD 7: a number, but for its signs.
bool looks_like_money(std::string_view text) {
  constexpr std::array<std::string_view, 12> kSigns{"$", "\u20AC", "\u00A3", "\u00A5", "\u20B9", "%",
                                                    "(", "USD",    "EUR",    "GBP",    "JPY",    "CHF"};
  std::string rest(text);
  for (const std::string_view sign : kSigns) {
    if (const std::size_t at = rest.find(sign); at != std::string::npos) rest.erase(at, sign.size());
  }
  if (rest.size() == text.size()) return false;
  std::erase_if(rest, [](char c) { return c == ')' || c == ' '; });
  std::string scratch;
  return parse_number(rest, Decimals::either, scratch).kind != NumberKind::none;
}

}  // namespace

void InputTable::add_cautions() {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!columns_[i].is_named || columns_[i].is_given) continue;
    const ColumnFacts& column = columns_[i];
    const Evidence& seen = column.evidence;
    const std::string& name = info_.columns[i].name;
    const Type type = info_.columns[i].type;
    const bool is_ordered_as_text = type == Type::text && (column.is_amount || column.is_ordered);
    if (type == Type::text && column.types.size() > 1 && seen.numbers() * 2 >= seen.values &&
        !seen.first_word.empty()) {
      info_.notes.push_back("reading " + cite(name) + " as text, since it holds " + cite(seen.first_word) +
                            " among its numbers; --schema overrides this");
    } else if (is_ordered_as_text && looks_like_money(seen.first_word)) {
      info_.notes.push_back(cite(name) + " is ordered as text, in which 99 comes after 100, since it holds " +
                            cite(seen.first_word) + "; for amounts, write cast(regexp_replace(" +
                            escaped(name) + ", '[^-0-9.]', '', 'g') as double)");
    }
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
    const std::string local = time_.zone.empty()
                                  ? escaped(name)
                                  : "(" + escaped(name) + " AT TIME ZONE '" + escaped(time_.zone) + "')";
    note = cite(name) +
           " has dates, and is compared with a time of day, which falls on 1970-01-01; compare " + local +
           "::time with that";
  } else if (time->has_date && holds_times_of_day(seen)) {
    note = cite(name) + " has only a time of day, which falls on 1970-01-01, and is compared with a date";
  }
  if (!note.empty() && std::ranges::count(info_.notes, note) == 0) info_.notes.push_back(note);
}

}  // namespace weir::detail
