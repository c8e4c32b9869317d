#include "query/run/preparer.hpp"

#include <algorithm>

#include "query/plan/plan.hpp"
#include "query/row_engine.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kTextReserve = std::size_t{64} << 10U;

void assign(const std::vector<Assignment>& assignments, Word* row, const Scope& scope) {
  for (const Assignment& assignment : assignments)
    write_value(row, assignment.slot, evaluate(assignment.value, scope));
}

// Rows are copied whole, so a slot that is not needed must still not hold stale text.
void blank(const std::vector<Assignment>& assignments, Word* row) {
  for (const Assignment& assignment : assignments) set_null(row, assignment.slot);
}

}  // namespace

Preparer::Preparer(const Plan& plan) : plan_(plan) {
  const Preparation& steps = plan.preparation;
  has_work_ = steps.retracts != kNoSlot || steps.passes != kNoSlot || steps.where ||
              !steps.for_windows.empty() || !steps.for_select.empty();
  if (has_work_) text_.reserve(kTextReserve);
}

void Preparer::prepare(Word* row) {
  const Preparation& steps = plan_.preparation;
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

// Callers mostly fill the same rows again, which leaves nothing to do.
void Preparer::point_at(const Word* rows, std::size_t count) noexcept {
  const std::size_t width = plan_.events.width;
  const std::size_t right = batch_[0].words == rows ? pointing_ : 0;
  for (std::size_t i = right; i < count; ++i) batch_[i].words = rows + i * width;
  pointing_ = std::max(right, count);
}

void Preparer::push(Feed<RowRef>& feed, Word* rows, std::size_t count, std::size_t& accepted) {
  const std::size_t width = plan_.events.width;
  for (std::size_t done = 0; done < count;) {
    const std::size_t size = std::min(count - done, kBatch);
    Word* const first = rows + done * width;
    point_at(first, size);
    std::size_t ready = has_work_ ? 0 : size;
    std::optional<BadRow> fault;
    try {
      text_.clear();
      for (; ready < size; ++ready) prepare(first + ready * width);
    } catch (const EvaluationError& error) {
      fault.emplace(done + ready, error.what());
    }
    const std::size_t taken = feed.push_many({batch_.data(), ready});
    accepted += taken;
    if (taken != ready) return;
    if (fault) throw BadRow(*fault);
    done += size;
  }
}

Push Preparer::try_push(Feed<RowRef>& feed, Word* row) {
  try {
    text_.clear();
    if (has_work_) prepare(row);
  } catch (const EvaluationError& error) {
    throw BadRow(0, error.what());
  }
  return feed.try_push({row});
}

}  // namespace weir::detail
