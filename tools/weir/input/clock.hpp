// The clock that an input's options and the query call for. Each of these throws OptionError.
#pragma once

#include <memory>

#include "io/table/source.hpp"
#include "query/compile.hpp"
#include "settings.hpp"

namespace weir::cli {

/// Names its columns in `options`, before the input is opened.
void choose_clock(SourceOptions& options, const Settings& settings, const QueryOutline& query);

/// For --time system, in a run that began at `start`. A capture that was `recorded` so keeps its times.
std::unique_ptr<Source> add_system_clock(std::unique_ptr<Source> source, const QueryOutline& query,
                                         bool recorded, Time start);

/// For --reorder. `options` are those that `source` was opened with.
std::unique_ptr<Source> add_reorder(std::unique_ptr<Source> source, const Settings& settings,
                                    const SourceOptions& options);

}  // namespace weir::cli
