#include "query/compile.hpp"

#include "query/plan/planning.hpp"

namespace weir::detail {
namespace {

Dialect dialect_of(const Statement& statement, const QueryInput& input) {
  Dialect dialect{statement.function.has_value(), input.time_unit};
  dialect.fractional_times = input.time_column && input.columns[*input.time_column].type == Type::real;
  if (statement.function && input.time_unit) {
    for (const auto* span :
         {&statement.function->step, &statement.function->size, &statement.function->offset}) {
      dialect.fractional_times |= *span && (*span)->span % *input.time_unit != 0;
    }
  }
  return dialect;
}

}  // namespace

CompiledQuery compile_query(std::string_view text, const QueryInput& input) {
  const auto program = std::make_shared<Program>();
  program->query = text;
  const Statement statement = parse_statement(program->query);

  CompiledQuery compiled;
  Planning planning(statement, input, dialect_of(statement, input), *program, compiled);
  if (statement.function) {
    plan_window_function(planning);
  } else {
    plan_data_windows(planning);
  }
  for (const std::size_t column : input.carried) planning.read_column(column, {});

  compiled.input.width = planning.stage.events.width;
  compiled.window_name = planning.stage.window_name;
  compiled.splits_by_key = !planning.stage.route.is_global();
  program->inputs.push_back(compiled.input);
  compiled.program = program;
  return compiled;
}

}  // namespace weir::detail
