// The Shape of a query's operators: events and results are rows of words.
#pragma once

#include "query/aggregates/row_aggregates.hpp"
#include "query/expression/routine.hpp"
#include "query/program/program.hpp"
#include "query/row_engine.hpp"
#include "rows/row_route.hpp"

namespace weir::detail {

using RowOutput = Output<RowRef, OutputRow>;

/// The scratch in which one thread makes results.
class Projector {
 public:
  /// If `rows_are_present`, `finish` is never given null for a row that the items read.
  Projector(const Projection& projection, const TextReserve& text, bool rows_are_present = false)
      : items_(projection.having, projection.items, text,
               {.rows_are_present = rows_are_present, .target_is_clear = true}),
        frame_(projection.frame.width),
        start_(projection.window_start),
        end_(projection.window_end),
        wide_(projection.frame.width > kFlagsEvery),
        computes_(projection.having || !projection.items.empty()) {}

  /// Whether a row is just its frame, whose flags are all in its first word.
  [[nodiscard]] bool is_plain() const noexcept { return !wide_ && !computes_; }

  /// The frame, with no nulls.
  Word* begin(const RowInfo& info) noexcept {
    Word* frame = with_bounds(info);
    clear_nulls(frame, wide_ ? frame_.size() : 1);
    return frame;
  }

  /// The frame, with its flags yet to be written.
  WEIR_INLINE Word* with_bounds(const RowInfo& info) noexcept {
    Word* frame = frame_.data();
    if (info.start != 0 || info.end != 0) {  // A data window has no bounds, and skips this at compile time.
      frame[start_] = word_of(info.start);   // With no such slot, this lands on the flags.
      frame[end_] = word_of(info.end);
    }
    return frame;
  }

  /// After `begin`, computes the items. False if `having` rejects the row.
  WEIR_INLINE bool finish(const Word* event, const Word* partner = nullptr) {
    return !computes_ || items_.run({event, frame_.data(), partner}, frame_.data());
  }

 private:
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

  RowShape(const Stage& stage, const TextReserve& text, std::function<void()> unseen_rows)
      : keys(stage.keys),
        group_keys(stage.group_keys),
        ids(stage.ids),
        aggregates(stage.aggregates),
        events(stage.events),
        route(stage.route, stage.events.width),
        projector_(stage.output, text),
        retracts_(stage.preparation.retracts),
        selected_(stage.preparation.selected),
        unseen_rows_(std::move(unseen_rows)) {
    const auto* windows = std::get_if<DataWindowPlan>(&stage.window);
    shows_events_ = windows != nullptr && windows->rules.rows_per != RowsPer::group;
    plain_groups_ = !shows_events_ && projector_.is_plain() && group_keys.parts() == 1;
  }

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
    if (plain_groups_) [[likely]] {
      return emit_plain_group(out, key, summary, info);
    }
    emit_any(out, key, events.view(sample), Summary(summary),
             RowInfo(info));  // Copies, so the others stay in registers.
  }

  WEIR_INLINE void emit_change(RowOutput& out, const Byte* key, const Summary& summary, const RowInfo& info,
                               const RowRef* arriving) {
    if (plain_groups_) [[likely]] {
      emit_plain_group(out, key, summary, info);
    } else if (!shows_events_) {
      emit_any(out, key, {}, Summary(summary), RowInfo(info));
    } else if (arriving != nullptr) {
      emit_event(out, *arriving, Summary(summary), RowInfo(info));
    }
  }

  void emit_event(RowOutput& out, RowRef event, const Summary& summary, const RowInfo& info) {
    emit_any(out, nullptr, event, summary, info);
  }

  RowKeys keys;
  RowKeys group_keys;
  RowKeys ids;
  RowAggregates aggregates;
  RowEvents events;
  RowRoute route;

 private:
  WEIR_INLINE void emit_plain_group(RowOutput& out, const Byte* key, const Summary& summary,
                                    const RowInfo& info) {
    Word* frame = projector_.with_bounds(info);
    RowEvents::copy_words(frame, events.view(key).words, 2);  // The flags, and the key's one part.
    aggregates.write_results(summary, frame);
    out.row({frame, info.time, info.op, info.partial, out.by_timer()});
  }

  [[gnu::noinline]] void emit_any(RowOutput& out, const Byte* key, RowRef event, const Summary& summary,
                                  const RowInfo& info) {
    Word* frame = projector_.begin(info);
    if (key != nullptr && !group_keys.is_global())
      RowEvents::copy_words(frame, events.view(key).words, 1 + group_keys.parts());
    aggregates.write_results(summary, frame);
    if (projector_.finish(event.words))
      return out.row({frame, info.time, info.op, info.partial, out.by_timer()});
    if (++unseen_ % RowSinks::kRowsUnseen == 0 && unseen_rows_) unseen_rows_();
  }

  Projector projector_;
  Slot retracts_;
  Slot selected_;
  std::function<void()> unseen_rows_;
  std::uint64_t unseen_ = 0;
  bool shows_events_ = false;
  bool plain_groups_ = false;
};

}  // namespace weir::detail
