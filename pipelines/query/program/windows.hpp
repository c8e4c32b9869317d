// Core's windows, with arguments that read prepared rows.
#pragma once

#include <compare>
#include <variant>

#include "query/aggregates/functions.hpp"
#include "query/expression/expression.hpp"
#include "rows/row_keys.hpp"
#include "weir/windows/expression.hpp"
#include "weir/windows/first.hpp"
#include "weir/windows/indexed.hpp"
#include "weir/windows/sliding.hpp"

namespace weir::detail {

struct RowTime {
  Time operator()(RowRef event) const noexcept { return integer_of(event.words[slot]); }

  Slot slot;
};

struct RowOrder {
  struct Term {
    Slot slot;
    Type type;
    bool descending;
  };

  // Null is below every value.
  std::weak_ordering operator()(RowRef a, RowRef b) const noexcept {
    for (const Term& term : terms) {
      const Value left = read_value(a.words, term.slot);
      const Value right = read_value(b.words, term.slot);
      const int relation =
          left.null || right.null ? right.null - left.null : compare(term.type, left.word, right.word);
      if (relation != 0) return (term.descending ? -relation : relation) <=> 0;
    }
    return std::weak_ordering::equivalent;
  }

  std::vector<Term> terms;
};

/// The condition of expr or expr_batch.
struct ConditionPlan {
  /// The first slots of its frame. The results of its aggregates follow.
  enum : Slot { kCurrentCount = 1, kExpiredCount, kOldestTimestamp, kNewestTimestamp, kFirstFree };

  std::optional<Expression> test;
  std::size_t width = kFirstFree;
};
using PlannedExpr = Expr<ConditionPlan, PlannedAggregates>;
using PlannedExprBatch = ExprBatch<ConditionPlan, PlannedAggregates>;

using RowWindow = std::variant<NoWindow, KeepAll, Length, TimeWindow, TimeAccum, ExtTimed<RowTime>,
                               FirstLength, FirstTime, FirstUnique<RowKeys>, LengthBatch, TimeBatch,
                               TimeLengthBatch, ExtTimedBatch<RowTime>, Unique<RowKeys>, Sort<RowOrder>,
                               Rank<RowKeys, RowOrder>, TimeOrder<RowTime>, PlannedExpr, PlannedExprBatch>;

}  // namespace weir::detail
