// `weir.query`: the command's own run, with tables in memory among its inputs and its rows kept.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "io/arrow/memory_table.hpp"
#include "results.hpp"

namespace weir::python {

struct Outcome {
  Results results;
  std::string stats;  ///< As --stats writes them.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;  ///< Of a run that failed after it had begun.
  std::exception_ptr failure;       ///< Behind the first of those.
};

/// Waits while another thread runs the query, and calls `check_interrupt` now and then. If that throws, the
/// run is ended first. A table is the input whose path is its name.
Outcome run_batch_query(const std::string& text, cli::Arguments arguments,
                        const std::vector<std::shared_ptr<MemoryTable>>& tables,
                        const std::function<void()>& check_interrupt);

}  // namespace weir::python
