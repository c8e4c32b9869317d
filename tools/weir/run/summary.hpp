// What a run did with its events, for programs and for people.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "failure.hpp"
#include "weir/options.hpp"

namespace weir::cli {

struct Summary {
  /// The counts of one more engine, whose workers join the list.
  void add(const Summary& part);
  /// Sets the error and the signal.
  void end_with(const Failures& failures);

  Report report;
  std::uint64_t skipped = 0;
  std::uint64_t rows_written = 0;  ///< Fewer than the report's rows if the destination refused some.
  std::string window_name;
  std::string destination;
  std::optional<std::string> error{};  ///< The first.
  int signal = 0;
};

/// As one line of JSON.
std::string stats_of(const Summary& summary);

/// On standard error.
void show_stages(const Summary& summary);

}  // namespace weir::cli
