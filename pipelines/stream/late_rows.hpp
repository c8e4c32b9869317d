// Explains late rows: which row moved the clock past them, and what lateness would have kept them.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "io/output/numbers.hpp"
#include "stream/bad_rows.hpp"
#include "stream/binding.hpp"

namespace weir::detail {

/// The engine knows which rows are late, perhaps long after they were pushed, and only the source knows
/// where rows came from. Only a straggler, a row behind the clock by more than the lateness, can be late,
/// so notes are taken on those alone and input that is in order costs one comparison a row.
class LateRows {
 public:
  /// `list` is called only if the binding has a ticket. Messages show times in `style`.
  LateRows(const Source& source, const Binding& binding, TimeStyle style, RejectSink list);

  /// Before the engine gets rows `first` up to `last` of the source's batch.
  void watch(const Batch& batch, std::size_t first, std::size_t last);
  /// The engine took only the rows before `last` of those just watched.
  void take_back(const Batch& batch, std::size_t first, std::size_t last);
  void clock_moved(Time time) noexcept;

  /// From the engine.
  void on_late(const Word* row, Time clock);

  [[nodiscard]] bool has_notes() const noexcept { return !movers_.empty(); }
  [[nodiscard]] bool has_many_notes() const noexcept;
  /// Once the engine is drained, so that none of the rows noted can still prove late.
  void forget_notes() noexcept;

  /// Only while it has no notes.
  void save(Saver& saver) const;
  void load(Loader& saved);

  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }
  /// The lateness that would have kept them all.
  [[nodiscard]] Time worst_delay() const noexcept { return worst_delay_; }
  /// "5s behind the clock, which was moved to ...".
  [[nodiscard]] std::string explain_worst() const { return explain(worst_delay_, worst_clock_); }

 private:
  struct Clock {
    Time time = kDawn;
    Origin mover{};  // Line 0 if no row moved it.
  };

  void note_straggler(Word* row, std::size_t index);
  [[nodiscard]] std::string explain(Time delay, const Clock& clock) const;

  const Source& source_;
  const Binding& binding_;
  TimeStyle style_;
  RejectSink list_;
  Clock clock_;
  Clock before_watch_;

  std::map<Time, Origin> movers_;   // Of each clock that a straggler met.
  std::vector<RawRow> stragglers_;  // By ticket.

  std::uint64_t count_ = 0;
  Time worst_delay_ = 0;
  Clock worst_clock_;
  std::list<std::string> loaded_files_;  // For the origins that came from a checkpoint.
};

}  // namespace weir::detail
