// The rows that went where they cannot be taken back, for a run that may start again with wider types.
#pragma once

#include <cstdint>
#include <vector>

#include "arguments.hpp"
#include "io/output/row_writer.hpp"
#include "trail.hpp"

namespace weir::cli {

/// A row is the same if each value, brought back to the type that it went out with, is what went out. So the
/// double 5.0 is the long 5, and so is the text 5 except in JSON; 2^53 is not 2^53 + 1, nor is 05 the same
/// as 5.
class SentRows {
 public:
  /// Before each run's rows. They must begin with all those of the runs before it.
  void begin(const std::vector<OutputColumn>& columns, const OutputStyle& style);

  /// False if the row has gone out already. Throws Diverged, at the last such row, if any was not the same.
  [[nodiscard]] bool add(const OutputRow& row);

  /// Throws Diverged if the run has ended with fewer rows than had gone out.
  void check_complete() const;

  void save(Saver& saver) const;
  /// In place of `begin`.
  void load(Loader& saved, const std::vector<OutputColumn>& columns, const OutputStyle& style);

  [[nodiscard]] bool is_retracing() const noexcept { return trail_.is_retracing(); }
  [[nodiscard]] std::uint64_t to_retrace() const noexcept { return trail_.length(); }

 private:
  /// The rows before `end` that one run was the first to give.
  struct Stretch {
    std::uint64_t end;
    std::vector<OutputColumn> columns;
  };

  void add_value(Type type, const Word& value);
  void add_value_as(Type sent, Type type, const Word& value);
  [[noreturn]] void diverge() const;

  Trail trail_;
  std::vector<Stretch> stretches_;
  std::vector<OutputColumn> columns_;
  OutputStyle style_;
};

}  // namespace weir::cli
