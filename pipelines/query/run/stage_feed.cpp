#include "query/run/stage_feed.hpp"

#include "query/run/stage_job.hpp"

namespace weir::detail {

std::string describe_layout(const Stage& stage) {
  std::string text = "rows of " + std::to_string(stage.events.width) + " words";
  for (const Slot slot : stage.events.text) text += ", text in " + std::to_string(slot);
  const StateBytes bytes = RowAggregates(stage.aggregates).bytes();
  text += ", totals of " + std::to_string(bytes.merged + bytes.running + bytes.item) + " bytes";
  const auto* windows = std::get_if<DataWindowPlan>(&stage.window);
  return windows != nullptr && windows->store == StoreKind::linked ? text + ", whole events" : text;
}

std::unique_ptr<Feed<RowRef>> make_stage_feed(StageSetting setting, Options options, RowSinks sinks) {
  return make_stage_feed_on<RealSync>(std::move(setting), std::move(options), std::move(sinks));
}

}  // namespace weir::detail
