// All of `weir run` that a host can do too.
#pragma once

#include <string>

#include "run/collector.hpp"

namespace weir::cli {

/// As `Command::run`. `collector` may be null.
int run_query(const Arguments& given, const std::string& query, Collector* collector);

}  // namespace weir::cli
