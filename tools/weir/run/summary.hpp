// What a run did with its events, for programs and for people.
#pragma once

#include <cstdint>
#include <string>

#include "io/output/output_file.hpp"
#include "weir/options.hpp"

namespace weir::cli {

struct Summary {
  Report report;
  std::uint64_t skipped = 0;
  std::string window_name;
  std::string destination;
};

/// As one line of JSON.
void write_stats(detail::OutputFile& file, const Summary& summary);

/// On standard error.
void show_stages(const Summary& summary);

}  // namespace weir::cli
