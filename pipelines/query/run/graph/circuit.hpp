// Moves rows and the clock from the input through the stages, on the feeding thread.
//
// The stages are cut into *segments*, each of which ends with a bottleneck: a stage through which all that
// follows comes. Only that one may run on workers, and its merged rows are all that the next segment gets.
// Every row has the clock at which it was made, and a segment fires its timers up to that clock before it
// takes the row. So what a stage sees depends neither on when workers deliver, nor on how pushes are batched.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <span>

#include "query/run/graph/row_copy.hpp"
#include "query/run/graph/unnester.hpp"
#include "query/run/stage_feed.hpp"
#include "weir/base/counter.hpp"
#include "weir/operators/drive.hpp"

namespace weir::detail {

/// Thrown up through the stages before one that has closed. That one has the real error.
struct Halted {};

class Circuit {
 public:
  /// What a stage is told the clock is before there is one, since its events cannot have kDawn.
  static constexpr Time kNoClock = kDawn + 1;

  struct Node {
    Node(const Stage& given, std::size_t its_segment) noexcept : stage(given), segment(its_segment) {}

    const Stage& stage;
    std::size_t segment;
    std::unique_ptr<Feed<RowRef>> feed{};
    bool has_workers = false;
    Time due = kNever;              ///< Its feed's `next_due`.
    std::vector<Word> join_rows{};  ///< Where the rows of a join's sides are copied.
    Counter late{};                 ///< Those that its guards have dropped.
  };

  struct Segment {
    std::vector<Node*> inner;
    Node* last = nullptr;  ///< Null in the last segment.
    Time now = kNoClock;
    Time due = kNever;           ///< The earliest of the inner stages'.
    bool is_frozen = false;      ///< After a failure or a LIMIT, it takes no more rows, and its clock stands.
    bool has_told_late = false;  ///< Of the row that entered last.
  };

  /// Starts the stages. `sinks.row` and `sinks.late` are kept. With `saved`, it goes on from a record of what
  /// `save` put.
  Circuit(const std::shared_ptr<const Program>& program, const Options& options, const PassingText& text,
          RowSinks sinks, Loader* saved, MakeStageFeed make);
  Circuit(const Circuit&) = delete;
  Circuit& operator=(const Circuit&) = delete;

  // These throw Halted, or what an expression or the sink threw.

  /// Stops early at a LIMIT. If `stamps`, it writes the system's time in the rows.
  void push(std::span<const RowRef> rows, bool stamps);
  void push(RowRef row, bool stamps);
  /// For a program that `is_direct`.
  WEIR_INLINE Push push_direct(RowRef row, bool may_wait);
  void push_direct(std::span<const RowRef> rows);
  void advance_to(Time time);
  /// Waits until every stage has given what the rows and the clock so far call for.
  void drain();

  /// After `drain`.
  void save(Saver& saver);

  /// Brings a segment's stages to its clock.
  void catch_up(Segment& segment);
  /// Moves the next segment's clock as far as this one's last stage has come.
  void hand_on(const Segment& segment);

  /// From now on, every row is made from one that the stop released; or none is.
  void mark_partial(bool partial) noexcept { marks_partial_.store(partial, std::memory_order::relaxed); }

  [[nodiscard]] std::deque<Node>& nodes() noexcept { return nodes_; }
  [[nodiscard]] std::vector<Segment>& segments() noexcept { return segments_; }
  [[nodiscard]] Time clock() const noexcept { return shown_time(segments_.front().now); }
  [[nodiscard]] bool is_satisfied() const noexcept { return limited_ != nullptr; }
  /// Such a stage may have run on before it could be told, so what becomes of it no longer matters.
  [[nodiscard]] bool is_before_limit(const Node& node) const noexcept {
    return is_satisfied() && &segments_[node.segment] <= limited_ && &node != limited_->last;
  }
  [[nodiscard]] std::uint64_t accepted() const noexcept { return input_->rows.get(); }
  /// Any thread.
  [[nodiscard]] Report report() const;

 private:
  /// A reader at work. What every row needs of the reader is copied here, to be one load away.
  struct Outlet {
    const Reader& reader;
    Reader::Kind kind;
    Slot gate;
    const Guard* guard;
    Node* node;
    bool to_first_bottleneck;
    RowCopy copy;
    RowCopy late_row;
    std::unique_ptr<Unnester> unnester;
  };
  struct Gate {
    explicit Gate(Slot given) noexcept : slot(given) {}

    Slot slot;
    Counter passed{};
  };
  /// A bus at work.
  struct Line {
    explicit Line(const Bus& given) : bus(given), from_frame(bus.from_frame, bus.width), row(bus.width) {}

    const Bus& bus;
    RowCopy from_frame;
    std::vector<Word> row;
    std::vector<Preparer> steps{};
    std::vector<Outlet> outlets{};
    std::vector<Gate> gates{};
    Counter rows{};
    Counter refused{};            // By its limit.
    bool only_leads_out = false;  // Each row is a result as it stands.
  };

  static Time shown_time(Time time) noexcept { return time == kNoClock ? kDawn : time; }

  void lay_lines(const PassingText& text);
  void start_stages(const Options& options, const PassingText& text, std::span<Loader> saved,
                    MakeStageFeed make);
  /// Returns each stage's record, which is empty if it is to start afresh.
  std::vector<Loader> load(Loader record);
  void note_resumed(Node& node);
  void each_count(const auto& use);
  RowSinks sinks_for(Node& node);

  void require_open(const Node& node) const {
    if (!node.feed->is_open() && !is_before_limit(node)) throw Halted{};
  }
  void start_clock(Time time);
  WEIR_INLINE void move_clock(Segment& segment, Time clock);
  void fire_timers(Segment& segment, Time clock);
  void advance_stage(Node& node, Time clock);
  WEIR_INLINE void spread_clock_if_due();
  void spread_clock();
  [[nodiscard]] Time first_due_after_input() const noexcept;
  WEIR_INLINE void note_due(Segment& segment, Node& node) noexcept;
  void take_from(Node& node, const OutputRow& row);
  void put_on(Segment& segment, Line& line, const OutputRow& facts);
  void put_elements_on(Segment& segment, const Outlet& outlet, const Word* row, const OutputRow& facts);
  WEIR_INLINE void take_input(Word* row, bool stamps, bool gathers);
  WEIR_INLINE void hand_out(Segment& segment, Line& line, Word* row, const OutputRow& facts, bool gathers);
  WEIR_INLINE void give(Segment& segment, Node& node, const Word* row, bool gathers);
  void give_now(Segment& segment, Node& node, const Word* row);
  void push_gathered();
  void tell_late(Segment& segment, const Outlet& outlet, const Word* row);
  WEIR_INLINE void give_result(const OutputRow& row);
  WEIR_INLINE static void count_gates(Line& line, std::span<const RowRef> rows) noexcept;
  [[nodiscard]] std::uint64_t passed(std::size_t bus, Slot gate) const noexcept;

  std::shared_ptr<const Program> program_;
  RowSinks sinks_;
  std::deque<Line> lines_;
  std::vector<Segment> segments_;
  std::vector<Word> late_row_;
  Line* input_ = nullptr;
  Slot time_;  // In the input.

  // Until this clock, spreading it would fire nothing, so the later segments' clocks may lag.
  Time quiet_until_ = kDawn;

  // Rows for the first bottleneck, which go to it together while their text lasts.
  std::array<RowRef, kLongestRun> gathered_{};
  std::size_t gathered_count_ = 0;

  Time cause_ = kNever;  // The time of the stage's row that is being handed on.
  bool has_clock_ = false;
  const Segment* limited_ = nullptr;         // In which a LIMIT has ended the input.
  std::atomic<bool> marks_partial_ = false;  // Sinks on workers read it, after the message that it concerns.
  Counter results_;
  Counter late_;
  std::atomic<std::uint64_t> partial_results_ = 0;
  std::deque<Node> nodes_;  // Last, since workers use the rest until they stop.
};

inline void Circuit::spread_clock_if_due() {
  if (segments_.front().now >= quiet_until_) [[unlikely]] {
    spread_clock();
  }
}

inline Push Circuit::push_direct(RowRef row, bool may_wait) {
  Segment& segment = segments_.front();
  const Time time = time_ == kNoSlot ? kNoClock : within_time(integer_of(row.words[time_]));
  if (!has_clock_ && time_ != kNoSlot) [[unlikely]] {
    start_clock(time);
  }
  Node& first = nodes_.front();
  const Push result = may_wait ? first.feed->push(row) : first.feed->try_push(row);
  if (result == Push::accepted) [[likely]] {
    input_->rows.add();
    segment.now = std::max(segment.now, time);
  }
  require_open(first);
  spread_clock_if_due();
  return result;
}

}  // namespace weir::detail
