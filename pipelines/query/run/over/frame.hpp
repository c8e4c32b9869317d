// The aggregates of one frame of OVER, on the totals that the data windows use.
#pragma once

#include <optional>

#include "query/aggregates/row_aggregates.hpp"
#include "query/program/over.hpp"
#include "weir/totals/fold_totals.hpp"
#include "weir/totals/lap_totals.hpp"

namespace weir::detail {

/// Rows come in order. State: a Delay if the frame ends before the current row, then the totals'.
class OverFrame {
 public:
  /// If `is_emptied`, its keys do not last for ever.
  OverFrame(Arena& arena, const Capacity& capacity, const FramePlan& plan, const RowEvents& events,
            bool is_emptied);

  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] const FrameBounds& bounds() const noexcept { return bounds_; }

  /// Whether it is a fixed number of rows that end with the current one.
  [[nodiscard]] bool is_plain_lap() const noexcept { return is_plain_lap_; }
  static void prefetch_lap(const Byte* state) noexcept { LapTotals<RowAggregates>::prefetch_slide(state); }

  void init(Byte* state) const;
  void destroy(Byte* state) const noexcept;
  void save(Saver& saver, Byte* state) const;
  void load(Loader& loader, Byte* state) const;

  /// A RANGE frame must be given all the rows of one mark before it is asked for the results of any.
  void add(Byte* state, RowRef row, Time mark) const;

  /// A ROWS frame takes the row here. Text in the results lasts until the state changes.
  WEIR_INLINE void write_results(Byte* state, RowRef row, Time mark, Word* frame) const {
    if (!is_plain_lap_) return write_any(state, row, mark, frame);
    laps_->slide(state, row);
    aggregates_.write_results(laps_->summary(state), frame);
  }

 private:
  /// Rows that are yet to enter. Each cell is a mark, then a row.
  struct Delay {
    ChunkQueue cells;
    std::uint64_t size = 0;
  };
  using Queue = FifoTotals<RowAggregates, sizeof(Time)>;

  [[nodiscard]] Byte* totals(Byte* state) const noexcept {
    return state + (bounds_.to == 0 ? 0 : sizeof(Delay));
  }
  void enter(Byte* state, RowRef row, Time mark) const;
  void let_first_in(Byte* state, bool counts) const;
  [[nodiscard]] Summary summary(Byte* state) const noexcept;
  void write_any(Byte* state, RowRef row, Time mark, Word* frame) const;

  bool is_plain_lap_ = false;
  RowAggregates aggregates_;
  std::optional<LapTotals<RowAggregates>> laps_;
  std::optional<Queue> queue_;
  FoldTotals<RowAggregates> fold_;
  FrameBounds bounds_;
  RowEvents events_;
  Chunks delays_;
  Block nothing_;  // The fold of no rows.
  std::size_t bytes_ = 0;
  Arena& arena_;
};

}  // namespace weir::detail
