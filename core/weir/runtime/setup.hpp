// Checks the options, and works out what they mean for each worker.
#pragma once

#include "weir/options.hpp"
#include "weir/state/arena.hpp"

namespace weir::detail {

/// Throws std::invalid_argument, naming the option.
void check_options(const Options& options);

Capacity capacity_per_worker(const Options& options) noexcept;

/// How many bytes a worker may take at the start; 0 is any number.
std::size_t start_limit_per_worker(const Options& options) noexcept;

void add_worker(Report& report, const WorkerReport& worker);

[[noreturn]] void throw_called_from_sink();

}  // namespace weir::detail
