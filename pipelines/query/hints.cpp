#include "query/hints.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "query/parse/tokens.hpp"

namespace weir::detail {
namespace {

void add_hint(std::vector<std::string>& hints, std::string hint) {
  if (std::ranges::count(hints, hint) == 0) hints.push_back(std::move(hint));
}

/// Whether a number between these is the whole left side of a test, as in `where 35 = 8` on FIX.
bool surround_a_subject(std::string_view before, std::string_view after) {
  constexpr std::string_view kBefore[] = {"where", "having", "when", "and", "or", "not", "("};
  constexpr std::string_view kAfter[] = {"=", "==", "<>", "!=", "<", "<=", ">", ">=", "in", "is"};
  return std::ranges::count(kBefore, before) != 0 && std::ranges::count(kAfter, after) != 0;
}

}  // namespace

void hint_at_columns_as_literals(std::string_view query, const std::vector<Column>& columns,
                                 std::vector<std::string>& hints) {
  std::string_view before;
  for (Tokens tokens(query); tokens.peek().kind != Token::Kind::end;) {
    const Token& token = tokens.next();
    // Elsewhere in SQL, double quotes hold a name.
    const bool is_string = token.place.text().starts_with('"');
    const bool is_number =
        token.kind == Token::Kind::integer && surround_a_subject(before, tokens.peek().key);
    before = token.key;
    const auto is_spelled = [&](const Column& column) { return same_but_for_case(column.name, token.value); };
    if ((!is_string && !is_number) || std::ranges::none_of(columns, is_spelled)) continue;
    add_hint(hints, token.place.brief() + (is_string ? " is a string" : " is a number") +
                        "; for the column use backticks, as in `" + token.value + "`" +
                        (is_string ? ", and to mean the string, single quotes" : ""));
  }
}

OnUtcUse hinting_at_utc(std::string_view query, const std::string& zone, std::vector<std::string>& hints) {
  if (zone.empty() || same_but_for_case(zone, "UTC")) return nullptr;
  for (Tokens tokens(query); tokens.peek().kind != Token::Kind::end; tokens.next()) {
    if (tokens.at("time") && tokens.at("zone", 1)) return nullptr;
  }
  return [zone, &hints](const Excerpt& place, UtcUse use) {
    add_hint(hints,
             place.brief() + (use == UtcUse::reads_text
                                  ? " reads text that names no zone as UTC; --time-zone is for the columns "
                                    "that --schema or --time makes timestamps"
                                  : " is in UTC; for the local clock or date, give it (ts AT TIME ZONE " +
                                        in_quotes(zone) + ")"));
  };
}

}  // namespace weir::detail
