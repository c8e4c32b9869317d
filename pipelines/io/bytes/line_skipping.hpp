// Passes over lines at the top and at the end of text, whatever they hold.
#pragma once

#include <cstdint>
#include <memory>

#include "io/bytes/lookahead.hpp"

namespace weir::detail {

struct SkippedLines {
  std::uint64_t top = 0;
  std::uint64_t footer = 0;  ///< Blank lines do not count here.
};

/// Counts `lines` down as it drops them, so it can go on after a wait that ended. Gives `data` once all are
/// gone.
Flow skip_lines(Lookahead& bytes, std::uint64_t& lines, Deadline deadline);

/// Gives a line once so many that are not blank have come after it.
std::unique_ptr<ByteStream> without_footer(std::unique_ptr<ByteStream> bytes, std::uint64_t lines);

}  // namespace weir::detail
