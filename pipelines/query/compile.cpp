#include "query/compile.hpp"

#include "io/time/time_parser.hpp"
#include "query/hints.hpp"
#include "query/identity.hpp"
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

}  // namespace

CompiledQuery compile_query(std::string_view text, const QueryInput& input) {
  const auto program = std::make_shared<Program>();
  program->query = text;
  const Query query = parse_query(program->query);

  CompiledQuery compiled;
  Dialect dialect = dialect_of(query.selects.front(), input);
  dialect.on_utc_use = hinting_at_utc(program->query, input.time_zone, compiled.hints);
  Draft draft(input, dialect, *program, compiled);
  plan_query(draft, query);
  hint_at_columns_as_literals(program->query, input.columns, compiled.hints);
  program->identity = identity_of(program->query, input, compiled.input);
  compiled.program = program;
  return compiled;
}

}  // namespace weir::detail
