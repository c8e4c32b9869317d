// What becomes of rows that cannot be used: --on-error and --rejects.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "input/input.hpp"
#include "io/output/output_file.hpp"
#include "trail.hpp"

namespace weir::cli {

/// A row as it stood in the input.
struct RawRow {
  Origin origin;
  std::string text;
};

/// The operations throw WriteError if the file fails.
class Rejects {
 public:
  /// The file of --rejects, or null.
  explicit Rejects(std::unique_ptr<OutputFile> file) noexcept : file_(std::move(file)) {}

  /// Row `index` of the input's last batch is bad. Throws InputError, unless bad rows are to be skipped.
  void add_bad(const Input& input, std::size_t index, const Fault& fault);
  void add_late(const RawRow& row, std::string_view cause);

  /// The input is about to be read again. If the rows listed so far cannot be taken back, and are not the
  /// first to be rejected again, adding one or `check_complete` throws Diverged.
  void start_again();
  void check_complete() const;
  void flush();
  void close();

  /// Warns of the skipped rows, if any.
  void warn() const;

  [[nodiscard]] bool keeps_rows() const noexcept { return file_ != nullptr; }
  [[nodiscard]] std::uint64_t skipped() const noexcept { return skipped_; }

 private:
  void write(std::string_view kind, const RawRow& row, std::string_view column, std::string_view cause);
  [[noreturn]] void diverge() const;

  std::unique_ptr<OutputFile> file_;
  std::uint64_t skipped_ = 0;
  std::string first_skipped_;
  Trail listed_;
};

/// "trades.csv, line 7, column px: the cause".
std::string describe_fault(const Input& input, std::size_t index, const Fault& fault);

}  // namespace weir::cli
