#include "query/expression/preparer.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

void assign(const std::vector<Assignment>& assignments, Word* row, const Scope& scope) {
  for (const Assignment& assignment : assignments)
    write_value(row, assignment.slot, evaluate(assignment.value, scope));
}

// Rows are copied whole, so a slot that is not needed must still not hold stale text.
void blank(const std::vector<Assignment>& assignments, Word* row) {
  for (const Assignment& assignment : assignments) set_null(row, assignment.slot);
}

}  // namespace

Preparer::Preparer(const Preparation& steps, std::size_t width, const TextReserve& reserve)
    : steps_(steps), width_(width) {
  has_work_ = steps.retracts != kNoSlot || steps.passes != kNoSlot || steps.where ||
              !steps.for_windows.empty() || !steps.for_select.empty();
  if (has_work_) text_.reserve(reserve);
}

void Preparer::fill(Word* row) {
  const Preparation& steps = steps_;
  const Scope scope{{row}, text_};
  assign(steps.identity, row, scope);
  if (steps.retracts != kNoSlot && row[steps.retracts] != 0) {
    if (steps.passes != kNoSlot) row[steps.passes] = 1;
    blank(steps.for_windows, row);
    return blank(steps.for_select, row);
  }
  bool passes = !steps.filter || evaluate(*steps.filter, scope).is_true();
  if (passes) {
    assign(steps.for_windows, row, scope);
    passes = std::ranges::none_of(steps.required, [&](Slot slot) { return is_null(row, slot); });
  }
  if (steps.passes != kNoSlot) row[steps.passes] = passes ? 1 : 0;
  if (!passes) return;
  if (steps.where) {
    row[steps.selected] = evaluate(*steps.where, scope).word;
    if (row[steps.selected] == 0) return blank(steps.for_select, row);
  }
  assign(steps.for_select, row, scope);
}

void Preparer::prepare(Word* row) {
  text_.clear();
  fill(row);
}

std::size_t Preparer::prepare(Word* rows, std::size_t count) {
  text_.clear();
  std::size_t ready = 0;
  try {
    for (; ready < count; ++ready) fill(rows + ready * width_);
  } catch (const EvaluationError& error) {
    fault_ = error.what();
  }
  return ready;
}

}  // namespace weir::detail
