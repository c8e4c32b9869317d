#include "query/plan/aggregate_planner.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

using Takes = AggregateFunction::Takes;
using Gives = AggregateFunction::Gives;
using Distinct = AggregateFunction::Distinct;

bool counts_events(const Syntax& call, const AggregateFunction& function) {
  return function.gives == Gives::count && !call.distinct &&
         (call.args.empty() || (call.args.size() == 1 && call.args[0].kind == Syntax::Kind::star));
}

}  // namespace

Expression AggregatePlanner::input_of(const Syntax& call, const AggregateFunction& function,
                                      std::size_t position) {
  const ExpressionChecker& checker = planning_.checker;
  Expression value = counts_events(call, function)
                         ? Expression{.place = call.place}
                         : planning_.over_event(call.args[position], "another aggregate");
  if (function.takes == Takes::numbers) value = checker.as_number(std::move(value), call.text);
  if (function.takes == Takes::reals) value = checker.as_real(std::move(value), call.text);
  if (call.filter.empty()) return value;
  const Type type = value.type;
  return checker.make(Code::choose, type,
                      {planning_.condition_over_event(call.filter[0], "another aggregate"),
                       std::move(value),
                       {.type = type, .nullable = true}},
                      call.place);
}

double AggregatePlanner::parameter_of(const Syntax& call, const AggregateFunction& function) {
  if (function.parameter == nullptr) return function.fixed_parameter;
  const auto& [name, allows, rule] = *function.parameter;
  const Syntax& given = call.args.back();
  const double value = real_of(planning_.checker.as_real(planning_.constant(given, name), call.text).detail);
  if (!allows(value)) given.place.fail(std::string(name) + " must be " + std::string(rule));
  return value;
}

AggregateCall AggregatePlanner::plan_call(const Syntax& syntax, const AggregateFunction& function) {
  const std::size_t arguments = function.inputs + (function.parameter == nullptr ? 0 : 1);
  if (syntax.args.size() != arguments && !counts_events(syntax, function)) {
    syntax.place.fail(syntax.text + " takes " + std::to_string(arguments) +
                      (arguments == 1 ? " argument" : " arguments"));
  }
  if (syntax.distinct && function.distinct == Distinct::refused)
    syntax.place.fail(syntax.text + " does not take DISTINCT");

  Expression value = input_of(syntax, function, 0);
  if (function.gives == Gives::count && !syntax.distinct && !value.nullable) return {};
  AggregateCall call{
      .make = function.make,
      .type = value.type,
      .nullable = value.nullable,
      .distinct = syntax.distinct && function.distinct == Distinct::heeded,
      .keeps_nulls = function.keeps_nulls && first_keeps_nulls_ && syntax.filter.empty() && value.nullable,
      .parameter = parameter_of(syntax, function)};
  call.input = planning_.slot_for(std::move(value));
  if (function.inputs == 2) {
    Expression second = input_of(syntax, function, 1);
    call.nullable |= second.nullable;
    call.second_input = planning_.slot_for(std::move(second));
  }
  return call;
}

Expression AggregatePlanner::add(const Syntax& syntax) {
  const AggregateFunction& function = *find_aggregate(syntax.text);
  const AggregateCall call = plan_call(syntax, function);
  const std::size_t index =
      std::ranges::find(aggregates_, call, &PlannedAggregate::call) - aggregates_.begin();
  if (index == aggregates_.size()) {
    const bool counts = function.gives == Gives::count;
    const Type type = counts ? Type::integer : function.gives == Gives::real ? Type::real : call.type;
    const Slot slot = aggregates_.emplace_back(PlannedAggregate{call, add_slot(frame_width_)}).result;
    results_.push_back({Code::read, type, !counts, RowOf::frame, slot, {}, syntax.place});
  }
  Expression result = results_[index];
  result.place = syntax.place;
  return result;
}

}  // namespace weir::detail
