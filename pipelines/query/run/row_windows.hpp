// Core's windows, with arguments that read prepared rows.
#pragma once

#include <compare>
#include <variant>

#include "query/expression/expression.hpp"
#include "query/run/row_aggregates.hpp"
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

/// The condition of expr or expr_batch. Each worker has its own copy, and so its own scratch.
struct RowCondition {
  /// The first slots of its frame. The results of its aggregates follow.
  enum : Slot { kCurrentCount = 1, kExpiredCount, kOldestTimestamp, kNewestTimestamp, kFirstFree };

  bool operator()(const RowAggregates& aggregates, const auto& store, const auto& current,
                  std::uint64_t expired) const {
    clear_nulls(frame.data(), frame.size());
    aggregates.write_results(store.summary(), frame.data());
    frame[kCurrentCount] = store.size();
    frame[kExpiredCount] = expired;
    text.clear();
    Scope scope{{current ? current->event().words : nullptr, frame.data()}, text};
    if (store.size() == 0) {
      set_null(frame.data(), kOldestTimestamp);
      set_null(frame.data(), kNewestTimestamp);
    } else {
      frame[kOldestTimestamp] = word_of(store.oldest().clock());
      frame[kNewestTimestamp] = word_of(store.newest().clock());
      scope.rows[static_cast<std::size_t>(RowOf::oldest)] = store.oldest().event().words;
      scope.rows[static_cast<std::size_t>(RowOf::newest)] = store.newest().event().words;
    }
    return evaluate(test, scope).is_true();
  }

  Expression test;
  mutable std::vector<Word> frame;
  mutable TextBuffer text{};
};

using RowWindow =
    std::variant<NoWindow, KeepAll, Length, TimeWindow, TimeAccum, ExtTimed<RowTime>, FirstLength, FirstTime,
                 FirstUnique<RowKeys>, LengthBatch, TimeBatch, TimeLengthBatch, ExtTimedBatch<RowTime>,
                 Unique<RowKeys>, Sort<RowOrder>, Rank<RowKeys, RowOrder>, TimeOrder<RowTime>,
                 Expr<RowCondition, RowAggregates>, ExprBatch<RowCondition, RowAggregates>>;

}  // namespace weir::detail
