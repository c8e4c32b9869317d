#include "query/compile.hpp"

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
  return dialect;
}

}  // namespace

CompiledQuery compile_query(std::string_view text, const QueryInput& input) {
  const auto program = std::make_shared<Program>();
  program->query = text;
  const Query query = parse_query(program->query);

  CompiledQuery compiled;
  Draft draft(input, dialect_of(query.selects.front(), input), *program, compiled);
  plan_query(draft, query);
  program->identity = identity_of(program->query, input, compiled.input);
  compiled.program = program;
  return compiled;
}

}  // namespace weir::detail
