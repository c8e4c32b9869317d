#include "query/plan/row_times.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

/// The nearest thing to each row's own time. It may be shifted, which changes no weight.
Slot finest_time(Planning& planning, const Syntax& call) {
  planning.require_clock(call.place);
  const Relation& from = planning.from;
  if (from.bus == 0) return planning.draft.compiled.input.time;
  const Field* finest = nullptr;
  const auto coarseness = [](const Field& field) { return field.time->is_bound ? field.time->step : 0; };
  for (const Field& field : from.fields) {
    if (field.time && (finest == nullptr || coarseness(field) < coarseness(*finest))) finest = &field;
  }
  if ((finest == nullptr || finest->time->is_bound) && !from.carried.empty() &&
      !from.carried.front().field.column.nullable)
    finest = &from.carried.front().field;
  if (finest == nullptr) {
    call.place.fail(call.place.brief() +
                    " needs a time, and these rows have none: select the time column, a bucket or a window's "
                    "bound in the stage before. "
                    "LEAD, ORDER BY and batch windows hand no time on");
  }
  return finest->slot();
}

}  // namespace

bool weighs_by_time(const Syntax& syntax) {
  if (syntax.kind != Syntax::Kind::call) return false;
  if (syntax.text != "ema" || syntax.args.size() != 2) return syntax.text == "twap";
  bool has_duration = false;
  syntax.args[1].walk([&](const Syntax& part) {
    has_duration |= part.kind == Syntax::Kind::duration || part.kind == Syntax::Kind::months;
  });
  return has_duration;
}

RowTimes row_times_for(Planning& planning, const Syntax& call) {
  const Stage& stage = planning.stage;
  if (const auto* over = std::get_if<OverPlan>(&stage.window)) {
    if (over->order == OverPlan::Order::time) return {over->time, false};
    const bool is_endless = over->order == OverPlan::Order::arrival &&
                            call.over.front().from.kind == FrameEnd::Kind::unbounded_preceding;
    return {finest_time(planning, call), !is_endless};
  }
  if (stage.time == kNoSlot) return {finest_time(planning, call), !planning.statement.windows.empty()};
  // All the rows of a group by a column of buckets have the same value there.
  const bool is_by_column_of_buckets =
      !planning.statement.function && std::ranges::any_of(planning.from.fields, [&](const Field& field) {
        return field.time && field.time->is_bound && field.slot.so_far() == stage.time;
      });
  return {is_by_column_of_buckets ? finest_time(planning, call) : stage.time, true};
}

}  // namespace weir::detail
