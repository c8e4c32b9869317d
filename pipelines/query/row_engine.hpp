// Runs a compiled query on core's runtime.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "query/compile.hpp"
#include "weir/base/codec.hpp"
#include "weir/options.hpp"

namespace weir::detail {

struct RowSinks {
  std::function<void(const OutputRow&)> row;
  /// Optional: an input row that came too late, and the clock that it met.
  std::function<void(const Word* row, Time clock)> late;
  /// Optional: each event of a snapshot, laid out as `CompiledQuery::held`, oldest first.
  std::function<void(const OutputRow&)> held;
  /// Each worker calls its own copy of `row` and `late`, instead of the feeding thread.
  bool on_workers = false;
  /// Optional: called by whichever thread runs the window, after each kRowsUnseen rows that it made and
  /// `having` rejected. It may throw, which ends a long loop as a sink could if it had any rows.
  std::function<void()> unseen_rows{};
  static constexpr std::uint64_t kRowsUnseen = 1024;
};

/// An input row on which an expression fails. The rows before it were accepted, and the engine is open.
class BadRow : public std::runtime_error {
 public:
  BadRow(std::size_t index, const std::string& cause) : std::runtime_error(cause), index_(index) {}
  [[nodiscard]] std::size_t index() const noexcept { return index_; }

 private:
  std::size_t index_;
};

/// The operations mean what `weir::Engine`'s do.
class RowEngine {
 public:
  /// With `saved`, it reads what `save` put there and goes on from that. Then it throws CheckpointError
  /// if the query, the types of the columns that it reads, its clock or its lateness are not the same.
  RowEngine(const CompiledQuery& query, const Options& options, RowSinks sinks, Loader* saved = nullptr);
  RowEngine(const RowEngine&) = delete;
  RowEngine& operator=(const RowEngine&) = delete;
  ~RowEngine();

  /// `rows` holds `count` rows back to back, laid out as `CompiledQuery::input`. The engine writes to
  /// their spare slots, and needs neither them nor their text after the call. Throws BadRow.
  /// `closed` means that the engine has failed or stopped, and `stop` says why.
  Push push(Word* rows, std::size_t count);
  Push try_push(Word* row);
  void advance_to(Time time);
  void poll();
  /// Waits until every row that the accepted events and the clock call for has been delivered.
  void drain();
  void snapshot();
  /// As `drain`, then puts all its state, and runs on. Throws the engine's error if it has failed. It may
  /// have closed for its LIMIT, but not have stopped.
  void save(Saver& saver);
  Report stop(Incomplete incomplete);
  /// Stops, and gives no rows that wait for the stop, not even those of EMIT FINAL and ORDER BY.
  void abandon();
  /// It has closed because LIMIT has its rows.
  [[nodiscard]] bool is_satisfied() const noexcept;
  [[nodiscard]] bool is_open() const;
  [[nodiscard]] Report report() const;
  [[nodiscard]] Time clock() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace weir::detail
