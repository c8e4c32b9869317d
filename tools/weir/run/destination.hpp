// Where a run's rows go. It outlives a run that has to start again, and sees that no row comes out twice.
#pragma once

#include <cstdint>
#include <memory>

#include "console.hpp"
#include "io/output/row_writer.hpp"
#include "run/job.hpp"

namespace weir::cli {

/// The operations throw WriteError.
class Destination {
 public:
  explicit Destination(const Arguments& arguments);

  /// Before the first row. A second call takes back the rows so far, or failing that, leaves out as many.
  void begin(const Job& job);

  void write(const OutputRow& row) {
    if (rows_++ < rows_beyond_recall_) [[unlikely]] {
      return;
    }
    if (is_terminal_) console::clear_status();
    writer_->write(row);
  }

  /// Also fails if the reader has left, though there may be nothing to write.
  void flush();
  void close();

  [[nodiscard]] std::uint64_t rows() const noexcept { return rows_; }
  [[nodiscard]] std::string name() const;

 private:
  std::unique_ptr<OutputFile> file_;
  bool is_terminal_;
  OutputStyle style_;
  std::unique_ptr<RowWriter> writer_;
  std::uint64_t rows_ = 0;
  std::uint64_t rows_flushed_ = 0;
  std::uint64_t rows_beyond_recall_ = 0;
};

}  // namespace weir::cli
