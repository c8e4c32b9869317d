// One stage on core's runtime.
#pragma once

#include <memory>

#include "query/program/program.hpp"
#include "query/run/row_feed.hpp"

namespace weir::detail {

struct StageSetting {
  std::shared_ptr<const Program> program;
  const Stage& stage;
  PassingText text;
  MemoryBudget budget;  ///< Of all the stages. `Options::memory_limit` then limits only the reserve.
  bool system_clock = false;
  Loader* saved = nullptr;  ///< At the record that the stage is to resume from.
};

/// How its state is laid out. The same query could be planned otherwise, as it is for snapshots.
std::string describe_layout(const Stage& stage);

std::unique_ptr<Feed<RowRef>> make_stage_feed(StageSetting setting, Options options, RowSinks sinks);

/// That, or the like on other threads than the system's.
using MakeStageFeed = decltype(&make_stage_feed);

}  // namespace weir::detail
