#include "query/plan/aggregate_planner.hpp"

#include <algorithm>

#include "query/check/buckets.hpp"
#include "query/plan/row_times.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {
namespace {

using Takes = AggregateFunction::Takes;
using Gives = AggregateFunction::Gives;
using End = AggregateFunction::End;
using Distinct = AggregateFunction::Distinct;

bool counts_events(const Syntax& call, const AggregateFunction& function) {
  return function.gives == Gives::count && !call.distinct &&
         (call.args.empty() || (call.args.size() == 1 && call.args[0].kind == Syntax::Kind::star));
}

Type result_type(Gives gives, Type input) {
  switch (gives) {
    case Gives::count: return Type::integer;
    case Gives::real: return Type::real;
    case Gives::total:
      if (input == Type::boolean) return Type::integer;
      return input.is_decimal() ? Type::wide_decimal(input.scale) : input;
    case Gives::its_input: break;
  }
  return input;
}

}  // namespace

Expression AggregatePlanner::input_of(const Syntax& call, const AggregateFunction& function,
                                      std::size_t position) {
  const ExpressionChecker& checker = planning_.checker;
  Expression value = counts_events(call, function) ? Expression{.place = call.place}
                     : function.takes == Takes::conditions
                         ? planning_.condition_over_event(call.args[position], "another aggregate")
                         : planning_.over_event(call.args[position], "another aggregate");
  if (function.takes == Takes::ranked && position == 1 && value.type == Type::real)
    value = checker.as_mark(std::move(value), false);
  if (function.takes == Takes::numbers) value = checker.as_number(std::move(value), call.text);
  if (function.takes == Takes::numbers && call.distinct && value.type.is_decimal()) {
    const Type wide = Type::wide_decimal(value.type.scale);
    value = checker.converted(std::move(value), wide);
  }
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
  const double value =
      weighs_by_time(call)
          ? static_cast<double>(span_given(given))
          : real_of(planning_.checker.as_real(planning_.constant(given, name), call.text).detail);
  if (!allows(value)) given.place.fail(std::string(name) + " must be " + std::string(rule));
  return value;
}

// A row that is to be skipped has a null value, and a mark that loses to every other.
AggregateCall AggregatePlanner::plan_ordered(const Syntax& call, const AggregateFunction& function,
                                             Expression value) {
  if (call.order.size() > 1) call.order[1].place.fail(call.text + " can be ordered by only one value");
  const ExpressionChecker& checker = planning_.checker;
  const Syntax& term = call.order.front();
  Expression by = planning_.over_event(term, "another aggregate");
  // Any long but the clock may be one of the extremes that stand for nulls and skipped rows.
  if (planning_.as_time_if_clock(by).type == Type::integer)
    by = checker.converted(std::move(by), Type::wide_decimal(0));
  Expression mark = checker.as_mark(std::move(by), term.descending);
  const Type marks = mark.type.may_point() ? mark.type : Type::integer;
  const auto fixed = [&](Time extreme) {
    // Scaled so, it is beyond any units of 38 digits.
    const Int128 units = marks.may_point() ? extreme * (Int128{1} << 64U) : extreme;
    return Expression{.type = marks,
                      .detail = word_for_units(marks, units, planning_.draft.program.constants).value()};
  };
  const auto skip = [&](Expression test, bool if_true) {
    std::vector<Expression> args{std::move(test), std::move(mark),
                                 fixed(function.end == End::first ? kNever : kDawn)};
    if (if_true) std::swap(args[1], args[2]);
    mark = checker.make(Code::choose, marks, std::move(args), term.place);
  };
  if (mark.nullable)
    mark = checker.make(Code::coalesce, marks, {mark, fixed(term.nulls_first ? kDawn + 1 : kLastTime)},
                        term.place);
  if (call.ignores_nulls)
    skip(checker.make(Code::is, Type::boolean, {value, {.type = value.type, .nullable = true}}, term.place),
         true);
  if (!call.filter.empty()) skip(planning_.condition_over_event(call.filter[0], "another aggregate"), false);

  AggregateCall planned{
      .make = by_mark(function.end), .type = value.type, .keeps_nulls = true, .second_type = marks};
  planned.input = planning_.slot_for(std::move(value));
  planned.second_input = planning_.slot_for(std::move(mark));
  return planned;
}

AggregateCall AggregatePlanner::plan_call(const Syntax& syntax, const AggregateFunction& function) {
  const std::size_t arguments = function.inputs + (function.parameter == nullptr ? 0 : 1);
  if (syntax.args.size() != arguments && !counts_events(syntax, function)) {
    syntax.place.fail(syntax.text + " takes " + std::to_string(arguments) +
                      (arguments == 1 ? " argument" : " arguments"));
  }
  if (syntax.distinct && function.distinct == Distinct::refused)
    syntax.place.fail(syntax.text + " does not take DISTINCT");

  if (function.end == End::neither && (syntax.ignores_nulls || !syntax.order.empty()))
    syntax.place.fail(syntax.text + " takes no IGNORE NULLS or ORDER BY");

  Expression value = input_of(syntax, function, 0);
  if (!syntax.order.empty()) return plan_ordered(syntax, function, std::move(value));
  const bool keeps_nulls = nulls_kept_ == NullsKept::by_all
                               ? function.end != End::neither
                               : nulls_kept_ == NullsKept::by_first_and_last && function.keeps_nulls;
  if (function.gives == Gives::count && !syntax.distinct && !value.nullable) return {};
  AggregateCall call{
      .make = function.make,
      .type = value.type,
      .nullable = value.nullable,
      .distinct = syntax.distinct && function.distinct == Distinct::heeded,
      .keeps_nulls = keeps_nulls && !syntax.ignores_nulls && syntax.filter.empty() && value.nullable,
      .parameter = parameter_of(syntax, function),
      .place = {syntax.place}};
  call.input = planning_.slot_for(std::move(value));
  if (function.inputs == 2) {
    Expression second = input_of(syntax, function, 1);
    call.nullable |= second.nullable;
    call.second_type = second.type;
    call.second_input = planning_.slot_for(std::move(second));
  }
  if (weighs_by_time(syntax)) {
    const RowTimes times = row_times_for(planning_, syntax);
    call.second_input = times.slot;
    call.sorts_by_time = times.can_sort;
  }
  return call;
}

Expression AggregatePlanner::add(const Syntax& syntax) {
  const AggregateFunction& function =
      syntax.text == "ema" && weighs_by_time(syntax) ? ema_by_half_life() : *find_aggregate(syntax.text);
  const AggregateCall call = plan_call(syntax, function);
  const std::size_t index =
      std::ranges::find(aggregates_, call, &PlannedAggregate::call) - aggregates_.begin();
  if (index == aggregates_.size()) {
    const bool counts = function.gives == Gives::count;
    const Type type = result_type(function.gives, call.type);
    const Slot slot = add_result_slot(type, frame_width_);
    aggregates_.push_back({call, slot});
    results_.push_back({Code::read, type, !counts, RowOf::frame, slot, {}, syntax.place});
  }
  Expression result = results_[index];
  result.place = syntax.place;
  return result;
}

}  // namespace weir::detail
