// A circuit in a checkpoint: its clocks, its counts, and a record for each stage.
#include "query/run/graph/circuit.hpp"

#include <algorithm>

namespace weir::detail {

void Circuit::each_count(const auto& use) {
  use(late_);
  for (Node& node : nodes_) use(node.late);
  for (Line& line : lines_) {
    use(line.rows);
    use(line.refused);
    for (Gate& gate : line.gates) use(gate.passed);
  }
}

void Circuit::save(Saver& saver) {
  const Report counts = report();
  saver.put(has_clock_, counts.rows, counts.partial_rows);
  for (const Segment& segment : segments_) saver.put(segment.now, segment.is_frozen, &segment == limited_);
  each_count([&](const Counter& count) { saver.put(count.get()); });
  for (const Node& node : nodes_) {
    saver.put_record([&] {
      if (!is_before_limit(node) || node.feed->is_open()) node.feed->save(saver);
    });
  }
}

std::vector<Loader> Circuit::load(Loader record) {
  record.read(has_clock_);
  results_.set(record.get<std::uint64_t>());
  partial_results_.store(record.get<std::uint64_t>(), std::memory_order::relaxed);
  for (Segment& segment : segments_) {
    record.read(segment.now, segment.is_frozen);
    if (record.get<bool>()) limited_ = &segment;
    Loader::require(!is_end_of_time(segment.now));
  }
  const auto is_level = [&](const Segment& segment) {
    return !segment.is_frozen && segment.now == segments_.front().now;
  };
  Loader::require(is_satisfied() ? std::ranges::any_of(program_->buses, &Bus::limit_ends_input)
                                 : std::ranges::all_of(segments_, is_level));
  each_count([&](Counter& count) { count.set(record.get<std::uint64_t>()); });
  std::vector<Loader> stages;
  stages.reserve(nodes_.size());
  for (const Node& node : nodes_)
    Loader::require(!stages.emplace_back(record.record()).is_done() || is_before_limit(node));
  record.finish();
  return stages;
}

void Circuit::note_resumed(Node& node) {
  Segment& segment = segments_[node.segment];
  const Time clock = node.feed->clock();
  Loader::require(is_satisfied() || clock == segment.now || (!has_clock_ && clock == kDawn));
  node.due = node.feed->next_due();
  if (!node.stage.is_bottleneck) segment.due = std::min(segment.due, node.due);
}

}  // namespace weir::detail
