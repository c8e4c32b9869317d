// The state of each key of one PARTITION BY, for all the calls that share it.
#pragma once

#include <exception>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "query/run/over/frame.hpp"
#include "query/run/over/neighbours.hpp"
#include "rows/row_route.hpp"
#include "weir/operators/resuming.hpp"
#include "weir/state/timers.hpp"

namespace weir::detail {

/// Entry: a Place if anything needs one, then the state of each frame, lag and lead.
class Partitions {
 public:
  Partitions(Arena& arena, const Capacity& capacity, const OverPlan& over, const PartitionPlan& plan,
             const RowEvents& events, const WaitingRows& waiting, std::size_t first_lead);

  [[nodiscard]] std::uint64_t size() const noexcept { return table_.size(); }
  WEIR_INLINE void prefetch(RowRef row) const {
    table_.prefetch_entry(table_.keys().hash(table_.keys().probe(row)));
  }

  /// Whether a row touches only its own key's entry, and no key is ever erased.
  [[nodiscard]] bool takes_plainly() const noexcept { return !in_buckets_ && !has_ranges_; }
  [[nodiscard]] WEIR_INLINE Entry usual_entry_for(RowRef row) const { return table_.usual_entry_for(row); }
  WEIR_INLINE void prefetch_laps(Entry entry) const noexcept {
    for (const std::size_t lap : laps_at_) OverFrame::prefetch_lap(entry.value + lap);
  }
  WEIR_INLINE void take_plainly(Entry entry, RowRef row, Word* frame) {
    write_results(entry.value, row, 0, frame);
  }

  /// For a row that has no LEAD and waits for no peers. Text in the results lasts until the next call.
  void take(RowRef row, Word* frame);

  /// For all the rows of one time or one bucket, which it may put in another order. A row is added to
  /// `complete` when its last LEAD comes.
  void take(std::span<WaitingRow*> rows, Array<WaitingRow*>& complete);

  /// If a row has `overflowed` here.
  void throw_overflow() const {
    if (overflow_) std::rethrow_exception(overflow_);
  }

  /// Ends every key's rows.
  void end_leads(Array<WaitingRow*>& complete);
  void clear();

  /// Adds the rows that wait for a LEAD, once for each.
  void list_rows(std::vector<WaitingRow*>& rows) const;
  void save(Saver& saver) const;
  void load(Loader& loader, const RowRoute& route, Share share, const LoadedRows& rows);

 private:
  struct Place {
    std::uint64_t rows = 0;
    std::uint64_t rank = 0;
    std::uint64_t dense_rank = 0;
    Time mark = 0;            // Of the newest row,
    std::uint64_t peers = 0;  // which is in this group of those with that mark.
  };

  [[nodiscard]] Time mark_of(RowRef row) const noexcept {
    return plan_.mark == kNoSlot ? 0 : integer_of(row.words[plan_.mark]);
  }

  WEIR_INLINE Byte* open(RowRef row) {
    Entry entry = table_.usual_entry_for(row);
    return entry.key != nullptr ? entry.value : open_any(row);
  }

  WEIR_INLINE void write_results(Byte* state, RowRef row, std::uint64_t peers, Word* frame,
                                 WaitingRow* waiting = nullptr) {
    const Time mark = mark_of(row);
    if (has_place_) {
      write_place(as<Place>(state), mark, peers, frame);
      state += sizeof(Place);
    }
    for (const auto& one : frames_) {
      try {
        one->write_results(state, row, mark, frame);
      } catch (const std::overflow_error&) {
        if (waiting == nullptr) throw;
        waiting->overflowed = true;
        overflow_ = std::current_exception();
      }
      state += one->bytes();
    }
    for (Lag& lag : lags_) {
      lag.write_result(state, row, frame);
      state += lag.bytes();
    }
  }

  std::size_t make_parts(Arena& arena, const Capacity& capacity, const RowEvents& events,
                         std::size_t first_lead);
  Byte* open_any(RowRef row);
  void init(Byte* state) const;
  void load_key(Loader& record, const Entry& entry, const LoadedRows& rows);
  void destroy(Byte* state) const noexcept;
  void write_place(Place& place, Time mark, std::uint64_t peers, Word* frame) const noexcept;
  void add_to_ranges(RowRef row, bool whole);
  /// Lets go of what neither this row nor a later one can need.
  void forget_before(RowRef row);
  [[nodiscard]] Lead::State* leads_of(Byte* state) const noexcept {
    return &as<Lead::State>(state + leads_at_);
  }

  const PartitionPlan& plan_;
  const WaitingRows& waiting_;
  bool in_buckets_;
  bool forgets_;  // A key is as new once its rows have left every frame.
  bool has_place_;
  bool has_ranges_ = false;
  bool has_whole_ = false;
  Time reach_ = 0;
  Word bucket_ = 0;
  std::exception_ptr overflow_;
  std::vector<std::unique_ptr<OverFrame>> frames_;
  std::vector<std::size_t> laps_at_;  // Where in an entry the frames that are plain laps begin.
  std::vector<Lag> lags_;
  std::vector<Lead> leads_;
  std::size_t leads_at_ = 0;
  KeyTable<RowKeys> table_;
  TimerHeap idle_;
  Arena& arena_;
};

}  // namespace weir::detail
