// Tells the user of the rows that were left out: the file of --rejects, and the warnings.
#pragma once

#include <memory>
#include <utility>

#include "arguments.hpp"
#include "io/output/output_file.hpp"
#include "stream/bad_rows.hpp"
#include "stream/late_rows.hpp"
#include "trail.hpp"

namespace weir::cli {

/// The operations throw WriteError if the file fails.
class Rejects {
 public:
  /// The file of --rejects, or null.
  explicit Rejects(std::unique_ptr<OutputFile> file) noexcept : file_(std::move(file)) {}

  /// Only if there is a file.
  void add(const Reject& reject);

  /// The input is about to be read again. If the rows listed so far cannot be taken back, and are not the
  /// first to be rejected again, adding one or `check_complete` throws Diverged.
  void start_again();
  void check_complete() const;
  void flush();
  void close();

  /// Flushes.
  void save(Saver& saver);
  /// The list goes on in the same file.
  void load(Loader& saved);

  /// Warns of the skipped rows, if any. A job cannot take up --rejects midway.
  void warn(const BadRows& bad, bool is_job = false) const;

  [[nodiscard]] bool keeps_rows() const noexcept { return file_ != nullptr; }

 private:
  [[noreturn]] void diverge() const;

  std::unique_ptr<OutputFile> file_;
  Trail listed_;
};

/// There is at least one.
void warn_of(const LateRows& late);

}  // namespace weir::cli
