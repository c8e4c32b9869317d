#include "query/run/row_feed.hpp"

#include "query/run/graph/graph_feed.hpp"
#include "query/run/stage_feed.hpp"

namespace weir::detail {

PassingText::PassingText(const Options& options)
    : bytes_(16 * std::clamp<std::size_t>(options.reserve_events, 1U << 12U, 1U << 22U)),
      grown_(std::make_shared<std::atomic<std::uint64_t>>()) {}

std::unique_ptr<Feed<RowRef>> make_row_feed(std::shared_ptr<const Program> program, const Options& options,
                                            const PassingText& text, RowSinks sinks, bool system_clock,
                                            Loader* saved) {
  Loader state({});
  if (saved != nullptr) {
    Loader record = saved->record();
    for (const auto& [name, value] : program->identity) record.expect(name, value);
    state = record;
    record.record();
    record.finish();
    saved = &state;
  }
  if (!program->is_single)
    return make_graph_feed(program, options, text, std::move(sinks), system_clock, saved);
  const Stage& stage = program->stages.front();
  return make_stage_feed({std::move(program), stage, text, {options.memory_limit, {}}, system_clock, saved},
                         options, std::move(sinks));
}

void save_row_feed(Saver& saver, const Program& program, AnyFeed& feed) {
  saver.put_record([&] {
    for (const Trait& trait : program.identity) saver.put_text(trait.value);
    feed.save(saver);
  });
}

}  // namespace weir::detail
