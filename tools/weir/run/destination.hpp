// Where a run's rows go. It outlives a run that has to start again, and sees that no row comes out twice.
#pragma once

#include <cstdint>
#include <memory>

#include "console.hpp"
#include "io/output/outbox.hpp"
#include "run/bound_query.hpp"
#include "run/collector.hpp"
#include "run/row_counter.hpp"
#include "run/sent_rows.hpp"

namespace weir::cli {

/// The operations throw WriteError.
class Destination {
 public:
  /// With an `outbox`, the rows go there, and `file` only gives the name. `collector` may be null too.
  Destination(std::unique_ptr<OutputFile> file, std::shared_ptr<Outbox> outbox, Collector* collector);
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  /// Before the first row. A second call takes back the rows so far, or failing that, leaves out as many.
  /// If those prove not to be the same, `write` or `check_complete` throws Diverged.
  void begin(const BoundQuery& bound);

  /// In place of the first `begin`, or before it. Unless it `is_same_file`, the rows to come get a header.
  void load(Loader& saved, const BoundQuery& bound, bool is_same_file);
  /// Flushes.
  void save(Saver& saver);
  /// The rows to come are those of a stop that has been run before. A file gets them again, having lost them.
  void repeat_stop();

  void write(const OutputRow& row) {
    ++rows_;
    if (may_retrace_ && !sent_.add(row)) return;
    if (is_terminal_) console::clear_status();
    writer_->write(row);
  }

  /// Also fails if the reader has left, though there may be nothing to write.
  void flush();
  void check_complete() const { sent_.check_complete(); }
  void close();
  void show_blank_rows() const;

  [[nodiscard]] bool can_take_back() const noexcept { return file_->can_rewind(); }
  [[nodiscard]] bool has_begun_file() const noexcept { return rows_ > rows_before_file_; }
  [[nodiscard]] bool is_retracing() const noexcept { return sent_.is_retracing(); }
  /// Those that this run has given.
  [[nodiscard]] std::uint64_t rows() const noexcept { return rows_; }
  /// Those that the file has taken whole, from this run or an earlier one.
  [[nodiscard]] std::uint64_t rows_written() const noexcept;
  [[nodiscard]] std::string name() const;

 private:
  void choose_style(const BoundQuery& bound, bool has_header);
  void start_file(const BoundQuery& bound);
  void start_writer(const BoundQuery& bound);

  std::unique_ptr<OutputFile> file_;
  bool is_terminal_;
  OutputStyle style_;
  std::shared_ptr<Outbox> outbox_;
  Collector* collector_;
  std::shared_ptr<RowWriter> writer_;
  std::uint64_t rows_ = 0;
  std::uint64_t rows_before_file_ = 0;
  std::uint64_t rows_flushed_ = 0;
  RowCounter written_;
  SentRows sent_;
  bool may_retrace_ = false;
  bool is_arrow_ = false;
  bool has_failed_to_close_ = false;
};

}  // namespace weir::cli
