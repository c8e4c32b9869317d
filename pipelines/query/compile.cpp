#include "query/compile.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "io/time/time_parser.hpp"
#include "query/identity.hpp"
#include "query/parse/tokens.hpp"
#include "query/plan/planners.hpp"

namespace weir::detail {
namespace {

Dialect dialect_of(const Statement& statement, const QueryInput& input) {
  const auto has_fractions = [&](std::optional<std::size_t> column) {
    return column && (input.columns[*column].type == Type::real || input.columns[*column].type.scale > 0);
  };
  Dialect dialect{false, input.time_unit, has_fractions(input.time_column)};
  for (const NamedInput& named : input.inputs.all)
    dialect.fractional_times |= has_fractions(named.time_column);
  if (statement.function && input.time_unit) {
    for (const auto* span :
         {&statement.function->step, &statement.function->size, &statement.function->offset}) {
      dialect.fractional_times |=
          *span && (*span)->kind == Syntax::Kind::duration && (*span)->span % *input.time_unit != 0;
    }
  }
  if (!input.time_zone.empty())
    dialect.local_times = std::make_shared<const TimeParser>(TimeOptions{std::nullopt, "", input.time_zone});
  return dialect;
}

/// Elsewhere in SQL, double quotes hold a name.
void hint_at_quoted_columns(std::string_view text, const std::vector<Column>& columns,
                            std::vector<std::string>& hints) {
  for (Tokens tokens(text); tokens.peek().kind != Token::Kind::end;) {
    const Token& token = tokens.next();
    const auto is_spelled = [&](const Column& column) { return same_but_for_case(column.name, token.value); };
    if (!token.place.text().starts_with('"') || std::ranges::none_of(columns, is_spelled)) continue;
    std::string hint = token.place.brief() + " is a string; for the column use backticks, as in `" +
                       token.value + "`, and to mean the string, single quotes";
    if (std::ranges::count(hints, hint) == 0) hints.push_back(std::move(hint));
  }
}

}  // namespace

CompiledQuery compile_query(std::string_view text, const QueryInput& input) {
  const auto program = std::make_shared<Program>();
  program->query = text;
  const Query query = parse_query(program->query);

  CompiledQuery compiled;
  Draft draft(input, dialect_of(query.selects.front(), input), *program, compiled);
  plan_query(draft, query);
  hint_at_quoted_columns(program->query, input.columns, compiled.hints);
  program->identity = identity_of(program->query, input, compiled.input);
  compiled.program = program;
  return compiled;
}

}  // namespace weir::detail
