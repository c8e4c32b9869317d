// One stage of a pipeline of several, as it runs. All stages share one clock.
//
// A Stage is a Job (see runtime/partition.hpp) that also has:
//   Input                  what it takes; its Event is what its window takes, and so what may be late
//   kFacts                 its StageFacts
//   hash_of_key(key)       for a row's key, what hash(input) gave
#pragma once

#include "weir/operators/drive.hpp"

namespace weir::detail {

struct StageFacts {
  bool keyless = false;
  bool stateless = false;
  bool has_window = false;   ///< One of weir's, whose rows show the clock.
  bool data_window = false;  ///< It goes by the clock, and not by an event's own time.
  bool batches = false;      ///< A timer's row is about the time before the timer.
};

/// The first worker takes on the sum of the counts that were saved.
void load_count(const Resuming& from, Counter& count);

/// Each count has one writer. A stage that runs on several threads has counts on each.
struct StageCounts {
  /// `discarded` may wrap until all of a stage's counts are in.
  void add_to(StageReport& report) const noexcept {
    const std::uint64_t own = accepted.get() - inherited;
    report.accepted += own;
    report.filtered += filtered.get();
    report.late += late.get();
    report.rows += rows.get();
    report.discarded += own - filtered.get() - std::min(settled.get(), ~undelivered.get());
  }

  /// The feeding thread has dropped a row that came when this many were settled.
  void drop_from(std::uint64_t settled_before) noexcept {
    undelivered.set(std::max(undelivered.get(), ~settled_before));
  }

  /// `accepted` also numbers a later stage's events, so each worker goes on from the sum, and all but one
  /// leave that much out of their reports.
  void save(Saver& saver) const;
  void load(const Resuming& from);

  Counter accepted;
  Counter filtered;
  Counter late;
  Counter rows;
  Counter settled;
  Counter undelivered;  ///< The complement of the most that may count as settled.
  std::uint64_t inherited = 0;
};

/// What the rows that an event causes inherit from it.
struct Cause {
  Time time = kDawn;
  Time shown = 0;  ///< The `time` of the row that the event was made of.
  bool partial = false;
};

/// What the next stage needs to know beside a row.
struct Handover {
  Time clock = kDawn;
  Time time = kDawn;  ///< That of the event which is made of it.
};

/// Lasts for one call of an operator. `Next` has row(row, handover, output) and late(event, handover,
/// output).
template <class Stage, bool kFirst, class Next>
class StageOutput final : public Output<typename Stage::Event, typename Stage::Row> {
 public:
  using Row = typename Stage::Row;

  StageOutput(StageCounts& counts, const Next& next, const Cause& cause, bool stopping = false) noexcept
      : counts_(counts), next_(next), cause_(cause), stopping_(stopping) {}
  WEIR_INLINE ~StageOutput() {
    if (this->settled() != 0) counts_.settled.add(this->settled());
  }

  WEIR_INLINE void row(const Row& given) override {
    Row row = given;
    Handover handover{clock(), cause_.time};
    constexpr bool kInherits = !kFirst || !Stage::kFacts.has_window;
    if (!stopping_ && this->by_timer()) {
      handover.time = Stage::kFacts.batches ? handover.clock : this->order().time;
    } else if (!stopping_ && kInherits) {
      row.time = cause_.shown;
      row.partial |= cause_.partial;
    } else if (Stage::kFacts.data_window) {
      handover.time = handover.clock;
    }
    // At its end, a bar would fall in the next stage's next window.
    if constexpr (requires { row.end, row.values; }) handover.time = plus(row.end, -1);
    next_.row(row, handover, *this);
  }

  void late(const typename Stage::Event& event, Time /*clock*/) override {
    next_.late(event, {clock(), cause_.time}, *this);
  }

  /// The clock as the host knows it: a timer's row reaches this stage just before the time that it shows.
  [[nodiscard]] Time now() const noexcept {
    if (stopping_) return cause_.time;
    return kFirst || this->by_timer() ? this->order().time : std::max(this->order().time, cause_.shown);
  }

  /// For a filter that runs inside the operator.
  void refuse() noexcept { counts_.filtered.add(); }

  [[nodiscard]] StageCounts& counts() const noexcept { return counts_; }

 private:
  [[nodiscard]] WEIR_INLINE Time clock() const noexcept {
    return stopping_ ? cause_.time : clock_for_next(this->order().time, this->by_timer());
  }

  StageCounts& counts_;
  Next next_;
  Cause cause_;
  bool stopping_;
};

/// `Next` also has fail(output), which is told where the stage was when something threw.
template <class Stage, bool kFirst>
class RunningStage {
 public:
  using Input = typename Stage::Input;

  struct Parts {
    const Stage& stage;
    Arena& arena;
    const Capacity& capacity;
  };
  explicit RunningStage(const Parts& parts) : op_(parts.stage.make_operator(parts.arena, parts.capacity)) {}

  /// True if that may have brought `next_due` forward.
  template <class Next>
  WEIR_INLINE bool event(const Input& input, Stamp stamp, Cause cause, Next next) {
    if constexpr (HasShortcut<Op, Input>) {
      if (!op_.is_due(stamp.time)) [[likely]] {
        if (Entry entry = op_.shortcut(input, cause.time); entry.key != nullptr) [[likely]] {
          run(next, cause, false, [&](auto& out) WEIR_INLINE_LAMBDA {
            out.at(stamp);
            op_.take_shortcut(entry, input, cause.time, stamp, out);
          });
          return !Folding<Op, Input>;
        }
      }
      take_apart(input, stamp, cause, next);
    } else {
      take(input, stamp, cause, next);
    }
    return true;
  }

  /// Its key is not null if the event gives no row and sets no timer. Nothing may be due by its time.
  WEIR_INLINE Entry quiet_entry([[maybe_unused]] const Input& input, [[maybe_unused]] Time time) {
    if constexpr (Folding<Op, Input>) {
      return op_.shortcut(input, time);
    } else if constexpr (kSettlesQuietly) {
      return op_.quiet_entry(input, time);
    } else {
      return {};
    }
  }
  WEIR_INLINE void take_quietly([[maybe_unused]] Entry entry, [[maybe_unused]] const Input& input,
                                [[maybe_unused]] Time time) {
    if constexpr (Folding<Op, Input>) {
      Unheard out;
      op_.take_shortcut(entry, input, time, {}, out);
    } else if constexpr (kSettlesQuietly) {
      op_.settle_quietly(entry, input, time);
      counts.settled.add();
    }
  }

  void begin(Time start, auto next) {
    run(next, {start}, false, [&](auto& out) {
      out.at({start, 0});
      op_.begin(start, out);
    });
  }

  void advance(Time clock, auto next) {
    if (op_.next_due() > clock) return;
    run(next, {clock}, false, [&](auto& out) {
      out.at_timer({op_.next_due(), 0});
      op_.advance(clock, out);
    });
  }

  void flush(Time clock, auto next) {
    run(next, {clock}, true, [&](auto& out) { op_.flush(clock, out); });
  }

  void close() noexcept { close_if_needed(op_); }

  void save(Saver& saver) {
    counts.save(saver);
    op_.save(saver);
  }
  void load(const Resuming& from) {
    counts.load(from);
    op_.load(from);
  }

  [[nodiscard]] WEIR_INLINE Time next_due() const noexcept { return op_.next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept { return op_.keys(); }

  StageCounts counts;

 private:
  using Op = typename Stage::Operator;
  static constexpr bool kSettlesQuietly = requires { &Op::settle_quietly; };

  struct Unheard {
    static void row(const auto& /*row*/) noexcept { WEIR_ASSERT(false); }
    static void settle(std::uint64_t /*events*/) noexcept { WEIR_ASSERT(false); }
  };

  template <class Next>
  WEIR_INLINE void run(Next next, Cause cause, bool stopping, auto work) {
    StageOutput<Stage, kFirst, Next> out(counts, next, cause, stopping);
    try {
      work(out);
    } catch (...) {
      next.fail(out);
      throw;
    }
  }

  WEIR_INLINE void take(const Input& input, Stamp stamp, Cause cause, auto next) {
    run(next, cause, false, [&](auto& out) WEIR_INLINE_LAMBDA {
      out.at(stamp);
      op_.event(input, cause.time, stamp, out);
    });
  }
  [[gnu::noinline]] void take_apart(const Input& input, Stamp stamp, Cause cause, auto next) {
    take(input, stamp, cause, next);
  }

  Op op_;
};

/// Calls `use` with each index as a constant.
template <std::size_t kCount>
WEIR_INLINE void for_each_index(auto use) {
  [&]<std::size_t... kAt>(std::index_sequence<kAt...>) WEIR_INLINE_LAMBDA {
    (use(std::integral_constant<std::size_t, kAt>{}), ...);
  }(std::make_index_sequence<kCount>{});
}

}  // namespace weir::detail
