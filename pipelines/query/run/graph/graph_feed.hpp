#pragma once

#include "query/run/stage_feed.hpp"

namespace weir::detail {

/// As `make_row_feed`, for a program that is more than one stage.
std::unique_ptr<Feed<RowRef>> make_graph_feed(const std::shared_ptr<const Program>& program,
                                              const Options& options, const PassingText& text, RowSinks sinks,
                                              bool system_clock, Loader* saved,
                                              MakeStageFeed make = make_stage_feed);

}  // namespace weir::detail
