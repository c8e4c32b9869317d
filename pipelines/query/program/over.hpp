// What OVER and ORDER BY need at run time.
#pragma once

#include <span>
#include <vector>

#include "query/aggregates/functions.hpp"
#include "query/expression/expression.hpp"
#include "rows/row_keys.hpp"
#include "weir/windows/trail.hpp"

namespace weir::detail {

struct SortTerm {
  Slot slot;
  Type type;
  bool descending;
  bool nulls_first;

  friend bool operator==(const SortTerm&, const SortTerm&) = default;
};

/// Negative, zero or positive.
inline int compare_rows(std::span<const SortTerm> terms, const Word* a, const Word* b) noexcept {
  for (const SortTerm& term : terms) {
    const Value left = read_value(a, term.slot);
    const Value right = read_value(b, term.slot);
    if (left.null != right.null) return left.null == term.nulls_first ? -1 : 1;
    if (const int relation = compare(term.type, left.word, right.word))
      return term.descending ? -relation : relation;
  }
  return 0;
}

struct FrameBounds {
  bool by_rows = false;
  Time from = kNever;  ///< How far back it starts, in rows or in marks. kNever is from the first row.
  Time to = 0;
  bool is_whole = false;  ///< It has the whole partition, which is in a bucket.

  friend bool operator==(const FrameBounds&, const FrameBounds&) = default;
};

struct FramePlan {
  FrameBounds bounds;
  PlannedAggregates aggregates{};
};

/// LAG or LEAD.
struct NeighbourPlan {
  Slot input;
  Slot fallback;  ///< kNoSlot for null.
  Slot result;    ///< In the frame.
  std::uint64_t distance;
  bool skips_nulls;
  bool may_point;
};

/// The calls that have the same keys and the same order.
struct PartitionPlan {
  RowKeys keys;
  std::vector<SortTerm> order;  ///< Of rows that wait together: those of one time, or of one bucket.
  Slot mark = kNoSlot;          ///< What RANGE measures.
  Slot bucket = kNoSlot;        ///< With rows in order of time, every key starts afresh when this changes.
  std::vector<FramePlan> frames;
  std::vector<NeighbourPlan> lags;
  std::vector<NeighbourPlan> leads;
  Slot row_number = kNoSlot;
  Slot rank = kNoSlot;
  Slot dense_rank = kNoSlot;
  std::vector<Slot> text_results;  ///< Of frames and lags.
};

struct OverPlan {
  enum class Order : std::uint8_t { arrival, time, bucket };

  Order order = Order::arrival;
  Slot time = kNoSlot;  ///< The time or the bucket,
  Trail trail{};        ///< and when all the rows of one have come.
  bool waits_for_peers = false;
  std::vector<PartitionPlan> partitions{};
  std::size_t results_width = 1;  ///< How much of the frame the results take.
};

struct SortPlan {
  std::vector<SortTerm> order;
  std::uint64_t limit = ~std::uint64_t{0};
  Slot partial = kNoSlot;
};

}  // namespace weir::detail
