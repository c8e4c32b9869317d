#include "query/plan/placement.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

/// The last stage that gets the bus's rows with no other between. The sink comes after all.
std::size_t last_reader(const Program& program, std::size_t bus,
                        std::vector<std::optional<std::size_t>>& known) {
  if (bus == kNoBus) return program.stages.size();
  if (known[bus]) return *known[bus];
  std::size_t last = 0;
  for (const Reader& reader : program.buses[bus].readers) {
    last = std::max(last, reader.kind == Reader::Kind::sink  ? program.stages.size()
                          : reader.kind == Reader::Kind::bus ? last_reader(program, reader.target, known)
                                                             : reader.target);
  }
  return *(known[bus] = last);
}

// Rows from workers come at no fixed moment, so none may have to be merged with rows that went round them.
void find_bottlenecks(Program& program) {
  std::vector<std::optional<std::size_t>> known(program.buses.size());
  std::size_t reached = last_reader(program, 0, known);
  bool follows_stop = false;  // Whether such rows are partial is known only as they pass.
  for (std::size_t i = 0; i < program.stages.size(); ++i) {
    Stage& stage = program.stages[i];
    stage.is_bottleneck = reached <= i;
    // The merge puts rows in order by when they are due, which needs a different moment for each time.
    stage.takes_workers =
        stage.takes_workers && stage.is_bottleneck && stage.trail.is_even() && !follows_stop;
    follows_stop |= stage.is_due_at_stop();
    reached = std::max(reached, last_reader(program, stage.output_bus, known));
  }
}

}  // namespace

void place_stages(Program& program, const InputLayout& input, bool rows_bring_times) {
  find_bottlenecks(program);
  const std::vector<Reader>& first = program.buses[0].readers;
  program.is_direct = first.size() == 1 && first[0].kind == Reader::Kind::stage && first[0].gate == kNoSlot &&
                      !first[0].guard;
  program.is_single =
      program.is_direct && program.accounts.size() == 1 && !program.stages[0].is_due_at_stop();
  program.is_direct = program.is_single || (program.is_direct && rows_bring_times);

  for (Bus& bus : program.buses) {
    for (const Reader& reader : bus.readers) {
      if (reader.kind != Reader::Kind::stage) continue;
      Stage& stage = program.stages[reader.target];
      stage.clock_is_given = !program.is_direct || reader.target != 0;
      if (stage.clock_is_given && bus.clock == kNoSlot) bus.clock = add_slot(bus.width);
      stage.clock = stage.clock_is_given ? bus.clock : input.time;
    }
    for (const Reader& reader : bus.readers) {
      if (reader.kind == Reader::Kind::stage) program.stages[reader.target].events.width = bus.width;
    }
  }
}

}  // namespace weir::detail
