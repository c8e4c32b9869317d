#include "query/plan/aggregate_planner.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

using enum AggregateKind;

bool is_endpoint(AggregateKind kind) {
  return kind == first || kind == last || kind == first_value || kind == last_value;
}
bool picks_a_value(AggregateKind kind) { return kind == min || kind == max || is_endpoint(kind); }

}  // namespace

Expression AggregatePlanner::input_of(const Syntax& call, AggregateKind kind, std::size_t position) {
  const ExpressionChecker& checker = planning_.checker;
  const bool of_events =
      kind == count && !call.distinct && (call.args.empty() || call.args[0].kind == Syntax::Kind::star);
  Expression value = of_events ? Expression{.place = call.place}
                               : planning_.over_event(call.args[position], "another aggregate");
  if (kind == sum || kind == avg) {
    value = checker.as_number(std::move(value), call.text);
  } else if (kind != count && !picks_a_value(kind)) {
    value = checker.as_real(std::move(value), call.text);
  }
  if (call.filter.empty()) return value;
  const Type type = value.type;
  return checker.make(Code::choose, type,
                      {planning_.condition_over_event(call.filter[0], "another aggregate"),
                       std::move(value),
                       {.type = type, .nullable = true}},
                      call.place);
}

double AggregatePlanner::parameter_of(const Syntax& call, AggregateKind kind) {
  if (kind != percentile && kind != ema) return kind == median ? 0.5 : 0;
  const Syntax& given = call.args[1];
  const double value = real_of(
      planning_.checker.as_real(planning_.constant(given, kind == ema ? "alpha" : "the fraction"), call.text)
          .detail);
  if (kind == ema && !(value > 0 && value <= 1)) given.place.fail("alpha must be above 0 and at most 1");
  if (!(value >= 0 && value <= 1)) given.place.fail("the fraction must be from 0 to 1, such as 0.99");
  return value;
}

Expression AggregatePlanner::add(const Syntax& syntax) {
  const AggregateFunction& function =
      *std::ranges::find(kAggregateFunctions, syntax.text, &AggregateFunction::name);
  AggregateKind kind = function.kind;
  if (syntax.args.size() != function.arguments &&
      !(kind == count && syntax.args.empty() && !syntax.distinct)) {
    syntax.place.fail(syntax.text + (function.arguments == 1 ? " takes 1 argument" : " takes 2 arguments"));
  }
  if (syntax.distinct && (is_endpoint(kind) || kind == vwap || kind == ema))
    syntax.place.fail(syntax.text + " does not take DISTINCT");
  if ((kind == first || kind == last) && (!first_keeps_nulls_ || !syntax.filter.empty()))
    kind = kind == first ? first_value : last_value;

  AggregateCall call;
  Expression value = input_of(syntax, kind, 0);
  if (kind != count || syntax.distinct || value.nullable) {
    call = {kind,
            value.type,
            kNoSlot,
            kNoSlot,
            value.nullable,
            syntax.distinct && !picks_a_value(kind),
            parameter_of(syntax, kind)};
    call.input = planning_.slot_for(std::move(value));
    if (kind == vwap) call.volume = planning_.slot_for(input_of(syntax, kind, 1));
  }

  auto planned = std::ranges::find(results_, call, &Planned::call);
  if (planned == results_.end()) {
    const Type type = kind == count ? Type::integer : kind == avg ? Type::real : call.type;
    const Slot slot = add_slot(frame_width_);
    aggregates_.add(call, slot);
    planned = results_.insert(
        planned, {call, {Code::read, type, kind != count, RowOf::frame, slot, {}, syntax.place}});
  }
  Expression result = planned->result;
  result.place = syntax.place;
  return result;
}

std::vector<Expression> AggregatePlanner::results() const {
  std::vector<Expression> results;
  results.reserve(results_.size());
  for (const Planned& planned : results_) results.push_back(planned.result);
  return results;
}

}  // namespace weir::detail
