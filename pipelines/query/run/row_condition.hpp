// The condition of expr or expr_batch.
#pragma once

#include "query/aggregates/row_aggregates.hpp"
#include "query/expression/routine.hpp"
#include "query/program/windows.hpp"

namespace weir::detail {

/// Each worker has its own, and so its own scratch.
class RowCondition {
 public:
  RowCondition(const ConditionPlan& plan, const TextReserve& text)
      : test_(plan.test, {}, text), frame_(plan.width), reads_timestamps_(plan.reads_timestamps) {}

  bool operator()(const RowAggregates& aggregates, const auto& store, const auto& current,
                  std::uint64_t expired) const {
    Word* frame = frame_.data();
    clear_nulls(frame, frame_.size());
    aggregates.write_results(store.summary(), frame);
    frame[ConditionPlan::kCurrentCount] = store.size();
    frame[ConditionPlan::kExpiredCount] = expired;
    Rows rows{current ? current->event().words : nullptr, frame};
    if (store.size() == 0) {
      set_null(frame, ConditionPlan::kOldestTimestamp);
      set_null(frame, ConditionPlan::kNewestTimestamp);
    } else {
      if (reads_timestamps_) {  // The oldest event is seldom in the cache.
        frame[ConditionPlan::kOldestTimestamp] = word_of(store.oldest().clock());
        frame[ConditionPlan::kNewestTimestamp] = word_of(store.newest().clock());
      }
      rows[static_cast<std::size_t>(RowOf::oldest)] = store.oldest().event().words;
      rows[static_cast<std::size_t>(RowOf::newest)] = store.newest().event().words;
    }
    return test_.run(rows, frame);
  }

 private:
  mutable Routine test_;
  mutable std::vector<Word> frame_;
  bool reads_timestamps_;
};

/// A planned window as a worker runs it. Most need no change.
const auto& runnable(const auto& window, const TextReserve& /*text*/) { return window; }

inline auto runnable(const PlannedExpr& window, const TextReserve& text) {
  return Expr<RowCondition, RowAggregates>{{}, {window.condition, text}, RowAggregates(window.aggregates)};
}

inline auto runnable(const PlannedExprBatch& window, const TextReserve& text) {
  return ExprBatch<RowCondition, RowAggregates>{
      {}, {window.condition, text}, RowAggregates(window.aggregates), window.includes_trigger};
}

}  // namespace weir::detail
