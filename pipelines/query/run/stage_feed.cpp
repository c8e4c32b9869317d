#include "query/run/stage_feed.hpp"

#include "query/run/stage_job.hpp"

namespace weir::detail {

std::unique_ptr<Feed<RowRef>> make_stage_feed(StageSetting setting, Options options, RowSinks sinks) {
  return make_stage_feed_on<RealSync>(std::move(setting), std::move(options), std::move(sinks));
}

}  // namespace weir::detail
