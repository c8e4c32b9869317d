#include "query/run/graph/circuit.hpp"

#include <algorithm>
#include <utility>

namespace weir::detail {
namespace {

/// Whatever goes wrong in a segment leaves its clock where that happened.
template <class Work>
WEIR_INLINE void within(Circuit::Segment& segment, Work work) {
  try {
    if (!segment.is_frozen) work();
  } catch (...) {
    segment.is_frozen = true;
    throw;
  }
}

}  // namespace

void Circuit::require_open(const Node& node) const {
  if (!node.feed->is_open() && !is_before_limit(node)) throw Halted{};
}

void Circuit::start_clock(Time time) {
  has_clock_ = true;
  for (Segment& segment : segments_) segment.now = time;
  // A window that starts with the statement must not take its start from whichever row comes first.
  for (Node& node : nodes_) advance_stage(node, time);
}

void Circuit::advance_stage(Node& node, Time clock) {
  has_clock_ ? node.feed->advance_to(clock) : node.feed->poll();
  require_open(node);
  node.due = node.feed->next_due();
  if (!node.stage.is_bottleneck)
    segments_[node.segment].due = std::min(segments_[node.segment].due, node.due);
}

void Circuit::move_clock(Segment& segment, Time clock) {
  if (clock <= segment.now) return;
  if (clock >= segment.due) [[unlikely]] {
    return fire_timers(segment, clock);
  }
  segment.now = clock;
}

void Circuit::fire_timers(Segment& segment, Time clock) {
  while (segment.due <= clock) {
    const Time due = segment.due;
    segment.now = std::max(segment.now, clock_for_next(due, true));
    for (Node* node : segment.inner) {
      if (node->due <= due) advance_stage(*node, due);
      if (segment.is_frozen) return;
    }
    segment.due = (*std::ranges::min_element(segment.inner, {}, &Node::due))->due;
  }
  segment.now = clock;
}

void Circuit::give(Segment& segment, Node& node, const Word* row, bool may_gather) {
  if (&node == segments_.front().last && (may_gather || gathered_count_ != 0)) {
    gathered_[gathered_count_++] = {row};
    if (!may_gather || gathered_count_ == kLongestRun) push_gathered();
    return;
  }
  node.feed->push({row});
  require_open(node);
  node.due = node.feed->next_due();
  if (&node != segment.last) segment.due = std::min(segment.due, node.due);
}

void Circuit::push_gathered() {
  if (gathered_count_ == 0) return;
  Node& node = *segments_.front().last;
  const std::size_t count = std::exchange(gathered_count_, 0);
  count == 1 ? void(node.feed->push(gathered_[0])) : void(node.feed->push_many({gathered_.data(), count}));
  require_open(node);
  node.due = node.feed->next_due();
}

void Circuit::hand_out(Segment& segment, Line& line, Word* row, const OutputRow& facts) {
  if (line.bus.clock != kNoSlot) row[line.bus.clock] = word_of(segment.now);
  if (line.bus.partial != kNoSlot) row[line.bus.partial] = facts.partial ? 1 : 0;
  const bool may_gather = &line == &lines_.front();
  for (const Outlet& outlet : line.outlets) {
    const Reader& reader = outlet.reader;
    if (reader.gate != kNoSlot && row[reader.gate] == 0) continue;
    if (reader.guard && reader.guard->trail.complete_at(integer_of(row[reader.guard->time])) <= segment.now)
        [[unlikely]] {
      const Slot passes =
          reader.kind == Reader::Kind::stage ? outlet.node->stage.preparation.passes : kNoSlot;
      if (passes == kNoSlot || row[passes] != 0) {
        tell_late(segment, outlet, row);
        continue;
      }
    }
    switch (reader.kind) {
      case Reader::Kind::stage: give(segment, *outlet.node, row, may_gather); break;
      case Reader::Kind::left:
      case Reader::Kind::right: {
        const std::size_t place = outlet.node == segments_.front().last ? gathered_count_ : 0;
        Word* copy = &outlet.node->join_rows[place * outlet.node->stage.events.width];
        outlet.copy(row, copy);
        copy[JoinPlan::kClock] = word_of(segment.now);
        copy[JoinPlan::kIsRight] = reader.kind == Reader::Kind::right ? 1 : 0;
        give(segment, *outlet.node, copy, may_gather);
        break;
      }
      case Reader::Kind::bus:
        outlet.copy(row, lines_[reader.target].row.data());
        put_on(segment, lines_[reader.target], facts);
        break;
      case Reader::Kind::sink: give_result({row, facts.time, facts.op, facts.partial}); break;
    }
  }
}

void Circuit::tell_late(Segment& segment, const Outlet& outlet, const Word* row) {
  outlet.node->late.add();
  if (std::exchange(segment.has_told_late, true)) return;
  late_.add();
  if (!sinks_.late) return;
  if (outlet.reader.late_row.empty()) return sinks_.late(row, segment.now);
  outlet.late_row(row, late_row_.data());
  sinks_.late(late_row_.data(), segment.now);
}

void Circuit::give_result(const OutputRow& row) {
  sinks_.row({row.words, shown_time(row.time), row.op, row.partial});
  results_.add();
  if (row.partial) partial_results_.fetch_add(1, std::memory_order::relaxed);
}

void Circuit::count_gates(Line& line, std::span<const RowRef> rows) noexcept {
  for (Gate& gate : line.gates) {
    std::uint64_t passed = 0;
    for (const RowRef row : rows) passed += row.words[gate.slot];
    gate.passed.add(passed);
  }
  line.rows.add(rows.size());
}

void Circuit::put_on(Segment& segment, Line& line, const OutputRow& facts) {
  if (line.bus.limit == line.rows.get()) return line.refused.add();
  const RowRef row{line.row.data()};
  for (Preparer& step : line.steps) step.prepare(line.row.data());
  count_gates(line, {&row, 1});
  hand_out(segment, line, line.row.data(), facts);
  if (line.bus.limit_ends_input && line.bus.limit == line.rows.get()) {
    segment.is_frozen = true;
    limited_ = &segment;
  }
}

void Circuit::take_from(Node& node, const OutputRow& row) {
  OutputRow facts = row;
  facts.partial = row.partial || marks_partial_.load(std::memory_order::relaxed);
  // A row that a timer's row causes has the clock just before that timer, but shows the timer's time.
  if (!row.by_timer && !node.stage.takes_workers && clock_for_next(cause_, true) == row.time)
    facts.time = cause_;
  if (node.stage.output_bus == kNoBus) return give_result(facts);
  if (!node.stage.is_bottleneck && node.segment == 0) push_gathered();
  if (node.stage.is_due_at_stop()) mark_partial(row.partial);
  Segment& segment = segments_[node.segment + (node.stage.is_bottleneck ? 1 : 0)];
  within(segment, [&] {
    if (node.stage.is_bottleneck) {
      move_clock(segment, clock_for_next(row.time, row.by_timer));
      segment.has_told_late = false;
    }
    Line& line = lines_[node.stage.output_bus];
    line.from_frame(row.words, line.row.data());
    const Time outer_cause = std::exchange(cause_, facts.time);
    put_on(segment, line, facts);
    cause_ = outer_cause;
  });
  if (node.stage.is_due_at_stop()) mark_partial(false);
}

void Circuit::push(std::span<const RowRef> rows, bool stamps) {
  Segment& segment = segments_.front();
  Line& line = lines_.front();
  const Slot time = program_->input.time;
  std::size_t taken = 0;
  try {
    within(segment, [&] {
      while (taken < rows.size() && !is_satisfied()) {
        Word* row = const_cast<Word*>(rows[taken++].words);  // Its spare slots are the engine's.
        if (stamps) row[time] = word_of(system_time());
        if (time != kNoSlot && integer_of(row[time]) > segment.now) {
          const Time clock = within_time(integer_of(row[time]));
          has_clock_ ? move_clock(segment, clock) : start_clock(clock);
        }
        segment.has_told_late = false;
        hand_out(segment, line, row, {nullptr, segment.now});
      }
    });
    push_gathered();
  } catch (...) {
    count_gates(line, rows.first(taken));
    if (gathered_count_ != 0)
      segment.last->feed->push_many({gathered_.data(), std::exchange(gathered_count_, 0)});
    throw;
  }
  count_gates(line, rows.first(taken));
  spread_clock();
}

Push Circuit::push_direct(RowRef row, bool may_wait) {
  const Slot time = program_->input.time;
  if (!has_clock_ && time != kNoSlot) start_clock(within_time(integer_of(row.words[time])));
  Node& first = nodes_.front();
  const Push result = may_wait ? first.feed->push(row) : first.feed->try_push(row);
  lines_.front().rows.add(result == Push::accepted ? 1 : 0);
  if (time != kNoSlot && result == Push::accepted)
    segments_.front().now = std::max(segments_.front().now, within_time(integer_of(row.words[time])));
  require_open(first);
  spread_clock();
  return result;
}

void Circuit::push_direct(std::span<const RowRef> rows) {
  const Slot time = program_->input.time;
  if (!has_clock_ && time != kNoSlot && !rows.empty())
    start_clock(within_time(integer_of(rows.front().words[time])));
  Node& first = nodes_.front();
  lines_.front().rows.add(first.feed->push_many(rows));
  segments_.front().now = std::max(segments_.front().now, first.feed->clock());
  require_open(first);
  spread_clock();
}

void Circuit::advance_to(Time time) {
  Segment& segment = segments_.front();
  if (time > kNoClock) within(segment, [&] { has_clock_ ? move_clock(segment, time) : start_clock(time); });
  if (program_->is_direct) advance_stage(nodes_.front(), segment.now);
  spread_clock();
}

void Circuit::hand_on(const Segment& segment) {
  Segment& next = segments_[segment.last->segment + 1];
  within(next, [&] { move_clock(next, segment.last->feed->progress()); });
}

void Circuit::spread_clock() {
  for (Segment* segment = segments_.data(); segment->last != nullptr; ++segment) {
    Node& last = *segment->last;
    // A stage that takes the input directly has moved its own clock.
    const bool has_moved = program_->is_direct && segment == segments_.data();
    if (!has_moved && (last.has_workers || last.due <= segment->now)) advance_stage(last, segment->now);
    if (last.has_workers) {
      hand_on(*segment);
    } else {
      within(segment[1], [&] { move_clock(segment[1], segment->now); });
    }
  }
}

void Circuit::catch_up(Segment& segment) {
  for (Node* node : segment.inner) {
    if (has_clock_ && !segment.is_frozen) node->feed->advance_to(segment.now);
  }
  if (has_clock_ && segment.last != nullptr) segment.last->feed->advance_to(segment.now);
}

void Circuit::drain() {
  for (Segment& segment : segments_) {
    catch_up(segment);
    if (segment.last == nullptr) return;
    segment.last->feed->drain();
    require_open(*segment.last);
    segment.last->due = segment.last->feed->next_due();
    hand_on(segment);
  }
}

}  // namespace weir::detail
