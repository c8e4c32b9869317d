// The Shape of a query's operators: events and results are rows of words.
#pragma once

#include "query/expression/routine.hpp"
#include "query/plan/plan.hpp"
#include "rows/layout.hpp"

namespace weir::detail {

using RowOutput = Output<RowRef, OutputRow>;

/// The scratch in which one thread makes results.
class Projector {
 public:
  explicit Projector(const Projection& projection)
      : items_(projection.having, projection.items, {kTextReserve}),
        frame_(projection.width),
        start_(projection.window_start),
        end_(projection.window_end),
        wide_(projection.width > kFlagsEvery),
        computes_(projection.having || !projection.items.empty()) {}

  /// The frame, with no nulls.
  WEIR_INLINE Word* begin(const RowInfo& info) noexcept {
    Word* frame = frame_.data();
    if (info.start != 0 || info.end != 0) {  // A data window has no bounds, and skips this at compile time.
      frame[start_] = word_of(info.start);   // With no such slot, this lands on the flags.
      frame[end_] = word_of(info.end);
    }
    frame[0] = 0;
    if (wide_) [[unlikely]] {
      clear_nulls(frame, frame_.size());
    }
    return frame;
  }

  /// Computes the items. False if `having` rejects the row.
  WEIR_INLINE bool finish(const Word* event) {
    return !computes_ || items_.run({event, frame_.data()}, frame_.data());
  }

 private:
  static constexpr std::size_t kTextReserve = 4096;

  Routine items_;
  std::vector<Word> frame_;
  Slot start_;
  Slot end_;
  bool wide_;
  bool computes_;
};

class RowShape {
 public:
  using Event = RowRef;
  using Row = OutputRow;
  static constexpr bool kGroupRows = true;
  static constexpr bool kEventRows = true;

  explicit RowShape(const Plan& plan)
      : keys(plan.keys),
        group_keys(plan.group_keys),
        ids(plan.ids),
        aggregates(plan.aggregates),
        events(plan.events),
        projector_(plan.output),
        retracts_(plan.preparation.retracts),
        selected_(plan.preparation.selected) {}

  [[nodiscard]] bool has_ids() const noexcept { return retracts_ != kNoSlot; }
  [[nodiscard]] bool retracts(RowRef event) const noexcept {
    return has_ids() && event.words[retracts_] != 0;
  }
  [[nodiscard]] bool selects(RowRef event) const noexcept {
    return selected_ == kNoSlot || event.words[selected_] != 0;
  }

  /// `sample` is an event of the group, for columns that the key only uses inside a larger expression.
  WEIR_INLINE void emit_group(RowOutput& out, const Byte* key, const Summary& summary, const RowInfo& info,
                              const Byte* sample = nullptr) {
    Word* frame = projector_.begin(info);
    if (group_keys.parts() == 1) [[likely]] {
      RowEvents::copy_words(frame, events.view(key).words, 2);  // A constant count needs no loop.
    } else if (!group_keys.is_global()) {
      RowEvents::copy_words(frame, events.view(key).words, 1 + group_keys.parts());
    }
    aggregates.write_results(summary, frame);
    if (projector_.finish(events.view(sample).words)) out.row({frame, info.time, info.op, info.partial});
  }

  void emit_event(RowOutput& out, RowRef event, const Summary& summary, const RowInfo& info) {
    Word* frame = projector_.begin(info);
    aggregates.write_results(summary, frame);
    if (projector_.finish(event.words)) out.row({frame, info.time, info.op, info.partial});
  }

  RowKeys keys;
  RowKeys group_keys;
  RowKeys ids;
  RowAggregates aggregates;
  RowEvents events;

 private:
  Projector projector_;
  Slot retracts_;
  Slot selected_;
};

}  // namespace weir::detail
