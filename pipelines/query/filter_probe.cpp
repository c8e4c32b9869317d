#include "query/filter_probe.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "query/program/program.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {

struct FilterProbe::Impl {
  std::shared_ptr<const Program> program;
  std::deque<Preparer> steps{};
  std::vector<Word> row{};
};

FilterProbe::FilterProbe(const CompiledQuery& query) : impl_(std::make_unique<Impl>(Impl{query.program})) {
  const Bus& bus = query.program->buses.front();
  for (const Preparation& step : bus.steps) impl_->steps.emplace_back(step, bus.width, TextReserve{});
}

FilterProbe::~FilterProbe() = default;

bool FilterProbe::rejects(std::span<const Word> row) {
  const Program& program = *impl_->program;
  WEIR_ASSERT(row.size() == program.buses.front().width);
  std::vector<Word>& copy = impl_->row;
  copy.assign(row.begin(), row.end());
  try {
    for (Preparer& step : impl_->steps) step.prepare(copy.data());
  } catch (const EvaluationError&) {
    return false;
  }
  const auto is_shut = [&](Slot gate) { return gate != kNoSlot && copy[gate] == 0; };
  return std::ranges::all_of(program.buses.front().readers, [&](const Reader& reader) {
    return is_shut(reader.gate) ||
           (reader.kind == Reader::Kind::stage && is_shut(program.stages[reader.target].preparation.passes));
  });
}

}  // namespace weir::detail
