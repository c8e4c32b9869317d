// What reading every row of an input shows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "failure.hpp"
#include "input/input.hpp"
#include "stream/disorder.hpp"

namespace weir::cli {

class Survey {
 public:
  /// Reads to the end. A failure on the way is kept for `report`, along with what came before it.
  explicit Survey(Input input);

  /// Whether the clock made most rows bad, and the input can be read again.
  [[nodiscard]] bool is_worth_another_clock() const;
  /// Of the columns whose first value is surely a time, and that not all rows share, the one with the fewest
  /// nulls.
  [[nodiscard]] std::optional<std::string> fullest_time_column() const;

  /// Prints the findings, and returns the exit status. Those of a later input follow an empty line.
  int report(bool is_lookup, bool is_first);

 private:
  struct ColumnFacts {
    std::uint64_t nulls = 0;
    std::optional<std::string> first;
    Word first_word = 0;
    bool varies = false;
  };

  [[nodiscard]] const SourceInfo& info() const { return input_.source->info(); }
  void read();
  void add(const Word* row);
  void write(OutputFile& out, bool is_lookup) const;
  [[nodiscard]] std::string clock_text() const;

  Input input_;
  InputLayout layout_;
  Failures failures_;
  std::vector<ColumnFacts> columns_;
  std::uint64_t rows_ = 0;
  std::uint64_t bad_rows_ = 0;
  std::string first_bad_;
  Time earliest_ = kNever;
  Disorder disorder_;
  bool interrupted_ = false;
};

}  // namespace weir::cli
