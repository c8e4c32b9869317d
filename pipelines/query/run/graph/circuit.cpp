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

void Circuit::start_clock(Time time) {
  has_clock_ = true;
  quiet_until_ = kDawn;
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

void Circuit::give(Segment& segment, Node& node, const Word* row, bool gathers) {
  if (!gathers) return give_now(segment, node, row);
  gathered_[gathered_count_++] = {row};
  if (gathered_count_ == kLongestRun) push_gathered();
}

void Circuit::give_now(Segment& segment, Node& node, const Word* row) {
  if (gathered_count_ != 0 && &node == segments_.front().last) {
    gathered_[gathered_count_++] = {row};
    return push_gathered();
  }
  node.feed->push({row});
  require_open(node);
  note_due(segment, node);
}

void Circuit::note_due(Segment& segment, Node& node) noexcept {
  node.due = node.feed->next_due();
  Time& earliest = &node == segment.last ? quiet_until_ : segment.due;
  earliest = std::min(earliest, node.due);
}

void Circuit::push_gathered() {
  if (gathered_count_ == 0) return;
  Node& node = *segments_.front().last;
  const std::size_t count = std::exchange(gathered_count_, 0);
  count == 1 ? void(node.feed->push(gathered_[0])) : void(node.feed->push_many({gathered_.data(), count}));
  require_open(node);
  note_due(segments_.front(), node);
}

void Circuit::hand_out(Segment& segment, Line& line, Word* row, const OutputRow& facts, bool gathers) {
  if (line.bus.clock != kNoSlot) row[line.bus.clock] = word_of(segment.now);
  if (line.bus.partial != kNoSlot) row[line.bus.partial] = facts.partial ? 1 : 0;
  for (const Outlet& outlet : line.outlets) {
    if (outlet.gate != kNoSlot && row[outlet.gate] == 0) continue;
    if (outlet.guard != nullptr &&
        outlet.guard->trail.is_complete(integer_of(row[outlet.guard->time]), 0, segment.now)) [[unlikely]] {
      const Slot passes =
          outlet.kind == Reader::Kind::stage ? outlet.node->stage.preparation.passes : kNoSlot;
      if (passes == kNoSlot || row[passes] != 0) {
        tell_late(segment, outlet, row);
        continue;
      }
    }
    switch (outlet.kind) {
      case Reader::Kind::stage:
        give(segment, *outlet.node, row, gathers && outlet.to_first_bottleneck);
        break;
      case Reader::Kind::left:
      case Reader::Kind::right: {
        const std::size_t place = outlet.to_first_bottleneck ? gathered_count_ : 0;
        Word* copy = &outlet.node->join_rows[place * outlet.node->stage.events.width];
        outlet.copy(row, copy);
        copy[JoinPlan::kClock] = word_of(segment.now);
        copy[JoinPlan::kIsRight] = outlet.kind == Reader::Kind::right ? 1 : 0;
        give(segment, *outlet.node, copy, gathers && outlet.to_first_bottleneck);
        break;
      }
      case Reader::Kind::bus:
        if (outlet.unnester) {
          put_elements_on(segment, outlet, row, facts);
          break;
        }
        outlet.copy(row, lines_[outlet.reader.target].row.data());
        put_on(segment, lines_[outlet.reader.target], facts);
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

inline void Circuit::give_result(const OutputRow& row) {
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
  hand_out(segment, line, line.row.data(), facts, false);
  if (line.bus.limit_ends_input && line.bus.limit == line.rows.get()) {
    segment.is_frozen = true;
    limited_ = &segment;
  }
}

[[gnu::noinline]] void Circuit::put_elements_on(Segment& segment, const Outlet& outlet, const Word* row,
                                                const OutputRow& facts) {
  Line& line = lines_[outlet.reader.target];
  for (outlet.unnester->open(row); outlet.unnester->has_next() && !segment.is_frozen;) {
    outlet.copy(row, line.row.data());
    outlet.unnester->take_next(line.row.data());
    put_on(segment, line, facts);
  }
}

void Circuit::take_from(Node& node, const OutputRow& row) {
  // A row that a timer's row causes has the clock just before that timer, but shows the timer's time.
  const bool shows_cause =
      !row.by_timer && !node.stage.takes_workers && clock_for_next(cause_, true) == row.time;
  // Not a copy of `row`, whose wide loads would wait for the narrow stores that have just made it.
  const OutputRow facts{row.words, shows_cause ? cause_ : row.time, row.op,
                        row.partial || marks_partial_.load(std::memory_order::relaxed), row.by_timer};
  if (node.stage.output_bus == kNoBus) return give_result(facts);
  if (!node.stage.is_bottleneck && node.segment == 0) push_gathered();
  if (node.stage.is_due_at_stop()) mark_partial(row.partial);
  Segment& segment = segments_[node.segment + (node.stage.is_bottleneck ? 1 : 0)];
  within(segment, [&] {
    if (node.stage.is_bottleneck) {
      quiet_until_ = kDawn;
      move_clock(segment, clock_for_next(row.time, row.by_timer));
      segment.has_told_late = false;
    }
    Line& line = lines_[node.stage.output_bus];
    line.from_frame(row.words, line.row.data());
    if (line.only_leads_out) {
      line.rows.add();
      return give_result({line.row.data(), facts.time, facts.op, facts.partial});
    }
    const Time outer_cause = std::exchange(cause_, facts.time);
    put_on(segment, line, facts);
    cause_ = outer_cause;
  });
  if (node.stage.is_due_at_stop()) mark_partial(false);
}

void Circuit::take_input(Word* row, bool stamps, bool gathers) {
  Segment& segment = segments_.front();
  if (stamps) row[time_] = word_of(system_time());
  if (time_ != kNoSlot && integer_of(row[time_]) > segment.now) {
    const Time clock = within_time(integer_of(row[time_]));
    has_clock_ ? move_clock(segment, clock) : start_clock(clock);
  }
  segment.has_told_late = false;
  hand_out(segment, *input_, row, {nullptr, segment.now}, gathers);
}

// A row's spare slots are the engine's to write.

void Circuit::push(RowRef row, bool stamps) {
  within(segments_.front(), [&] {
    count_gates(*input_, {&row, 1});
    take_input(const_cast<Word*>(row.words), stamps, false);
  });
  spread_clock_if_due();
}

void Circuit::push(std::span<const RowRef> rows, bool stamps) {
  Segment& segment = segments_.front();
  std::size_t taken = 0;
  try {
    within(segment, [&] {
      while (taken < rows.size() && !is_satisfied())
        take_input(const_cast<Word*>(rows[taken++].words), stamps, true);
    });
    push_gathered();
  } catch (...) {
    count_gates(*input_, rows.first(taken));
    if (gathered_count_ != 0)
      segment.last->feed->push_many({gathered_.data(), std::exchange(gathered_count_, 0)});
    throw;
  }
  count_gates(*input_, rows.first(taken));
  spread_clock();
}

void Circuit::push_direct(std::span<const RowRef> rows) {
  if (!has_clock_ && time_ != kNoSlot && !rows.empty())
    start_clock(within_time(integer_of(rows.front().words[time_])));
  Node& first = nodes_.front();
  input_->rows.add(first.feed->push_many(rows));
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
  quiet_until_ = first_due_after_input();
}

Time Circuit::first_due_after_input() const noexcept {
  Time first = kNever;
  for (const Segment* segment = segments_.data(); segment->last != nullptr; ++segment) {
    if (segment->last->has_workers) return kDawn;  // Their rows may come at any time.
    if (!program_->is_direct || segment != segments_.data()) first = std::min(first, segment->last->due);
    first = std::min(first, segment[1].due);
  }
  return first;
}

void Circuit::catch_up(Segment& segment) {
  for (Node* node : segment.inner) {
    if (has_clock_ && !segment.is_frozen) node->feed->advance_to(segment.now);
  }
  if (has_clock_ && segment.last != nullptr) segment.last->feed->advance_to(segment.now);
}

void Circuit::drain() {
  quiet_until_ = kDawn;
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
