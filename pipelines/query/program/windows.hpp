// Core's windows, with arguments that read prepared rows.
#pragma once

#include <compare>
#include <variant>

#include "query/aggregates/functions.hpp"
#include "query/expression/expression.hpp"
#include "rows/row_keys.hpp"
#include "weir/query/wide_word.hpp"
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
    bool nullable;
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

  /// Of the first term. That of text is its first eight bytes.
  [[nodiscard]] WEIR_INLINE Time mark(RowRef event) const noexcept {
    const Term& term = terms.front();
    const Word& word = event.words[term.slot];
    const Time ascending = term.nullable && is_null(event.words, term.slot) ? std::numeric_limits<Time>::min()
                           : term.type == Type::real                        ? mark_of(real_of(word))
                           : term.type.storage() == Storage::wide           ? mark_of_wide(word)
                           : term.type == Type::text                        ? mark_of_text(word)
                                                                            : integer_of(word);
    return term.descending ? ~ascending : ascending;
  }
  // A null has the mark of the lowest integer.
  [[nodiscard]] bool mark_tells_all() const noexcept {
    const Term& term = terms.front();
    return terms.size() == 1 && !term.type.may_point() && (!term.nullable || term.type == Type::real);
  }

  static Time mark_of_text(Word text) noexcept {
    return mark_of(__builtin_bswap64(is_long_text(text) ? words_of_long_text(text)[1] : text >> 8U));
  }

  std::vector<Term> terms;
};

/// The condition of expr or expr_batch.
struct ConditionPlan {
  /// The first slots of its frame. The results of its aggregates follow.
  enum : Slot { kCurrentCount = 1, kExpiredCount, kOldestTimestamp, kNewestTimestamp, kFirstFree };

  std::optional<Expression> test;
  std::size_t width = kFirstFree;
  bool reads_timestamps = false;
};
using PlannedExpr = Expr<ConditionPlan, PlannedAggregates>;
using PlannedExprBatch = ExprBatch<ConditionPlan, PlannedAggregates>;

using RowWindow = std::variant<NoWindow, KeepAll, Length, TimeWindow, TimeAccum, ExtTimed<RowTime>,
                               FirstLength, FirstTime, FirstUnique<RowKeys>, LengthBatch, TimeBatch,
                               TimeLengthBatch, ExtTimedBatch<RowTime>, Unique<RowKeys>, Sort<RowOrder>,
                               Rank<RowKeys, RowOrder>, TimeOrder<RowTime>, PlannedExpr, PlannedExprBatch>;

}  // namespace weir::detail
