// The adapter that puts a source's rows in order of time.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "io/table/source.hpp"

namespace weir::detail {

struct ReorderRules {
  /// A row waits until one this much later has been read. If absent, all wait for the end of the input.
  std::optional<Time> delay{};
  /// Past this many bytes, rows wait in a temporary file. 0 is 1 GiB.
  std::size_t memory_limit = 0;
  /// Without it, `Source::raw` is empty for all but the bad rows that have no time.
  bool keeps_raw = false;
  /// Optional, and asked for each batch. If true, the input ends there, and the rows that wait are given.
  std::function<bool()> is_stopped{};
};

/// A stable sort by time. A row that is further behind than the delay is given as soon as it is read, and
/// `omissions` has a warning of those. The source has a clock and one input. It cannot be saved.
std::unique_ptr<Source> with_reorder(std::unique_ptr<Source> source, ReorderRules rules);

}  // namespace weir::detail
