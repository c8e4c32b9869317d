// A circuit as an engine: when it is open, and how it stops.
#include "query/run/graph/graph_feed.hpp"

#include "query/run/graph/circuit.hpp"
#include "weir/queue/sync.hpp"
#include "weir/runtime/saving.hpp"
#include "weir/runtime/setup.hpp"

namespace weir::detail {
namespace {

class GraphFeed final : public Feed<RowRef> {
 public:
  GraphFeed(const std::shared_ptr<const Program>& program, const Options& options, const PassingText& text,
            RowSinks sinks, bool system_clock, Loader* saved, MakeStageFeed make)
      : text_(text),
        time_(program->input.time),
        is_direct_(program->is_direct),
        stamps_(system_clock && program->input.time != kNoSlot),
        sinks_on_workers_(sinks.on_workers && options.workers > 0),
        circuit_(program, options, text, std::move(sinks), saved, make),
        identity_(sinks_on_workers_ ? circuit_.nodes().back().feed->identity() : this) {}

  ~GraphFeed() override { stop_quietly(*this); }

  Push push(const RowRef& row) override { return push_one(row, true); }
  /// Only the first stage can refuse a row. Once that has taken it, it may have to wait for the others.
  Push try_push(const RowRef& row) override {
    if (!is_open()) return Push::closed;
    if (is_rationed_) return push_one(row, false);
    allow_rows(kRowsPerTry);
    const Push result = push_one(row, false);
    allow_rows(kUnbounded);
    return result;
  }

  std::size_t push_many(std::span<const RowRef> rows) override {
    const std::uint64_t before = circuit_.accepted();
    guarded([&] {
      is_direct_ ? circuit_.push_direct(rows) : circuit_.push(rows, stamps_ && !stamp_if_held(rows));
    });
    return circuit_.accepted() - before;
  }

  void advance_to(Time time) override {
    guarded([&] { circuit_.advance_to(within_time(time)); });
  }
  void poll() override {
    guarded([&] {
      circuit_.advance_to(!stamps_ ? circuit_.clock() : held_time_ == kDawn ? system_time() : held_time_);
    });
  }
  void drain() override {
    if (is_open() || (phase_ == Phase::open && is_satisfied())) attempt([&] { circuit_.drain(); });
  }
  void snapshot() override { throw std::logic_error("snapshot() needs a pipeline with on_snapshot()"); }

  void save(Saver& saver) override {
    drain();
    if (phase_ != Phase::open || error()) refuse_to_save(*this);
    saver.put_record([&] { circuit_.save(saver); });
  }

  void stop(Incomplete incomplete) override {
    drain();
    if (phase_ != Phase::stopped) stop_stages(incomplete);
    if (error_) std::rethrow_exception(error_);
  }

  void abandon() override {
    drain();
    if (phase_ == Phase::open) phase_ = Phase::failed;
    stop(Incomplete::discard);
  }

  [[nodiscard]] bool is_open() const override {
    // A worker must not so much as read the phase, which is the feeding thread's.
    if ((sinks_on_workers_ && RealSync::employer() == identity_) || phase_ == Phase::busy)
      throw_called_from_sink();
    return phase_ == Phase::open && !circuit_.is_satisfied();
  }
  [[nodiscard]] bool is_satisfied() const noexcept override {
    return phase_ != Phase::failed && !error_ && circuit_.is_satisfied();
  }
  [[nodiscard]] Time clock() const noexcept override { return circuit_.clock(); }
  [[nodiscard]] const void* identity() const noexcept override { return identity_; }

  [[nodiscard]] Failure& failure() noexcept override { return failure_; }
  [[nodiscard]] std::exception_ptr error() const noexcept override {
    return failure_.is_set() ? failure_.get() : nullptr;
  }

  [[nodiscard]] Timing timing() const noexcept override {
    return time_ == kNoSlot ? Timing::none : stamps_ ? Timing::system : Timing::field;
  }
  void hold_system_clock(Time time) noexcept override { held_time_ = time; }
  [[nodiscard]] Time peek_time(const RowRef& row) const noexcept override {
    return timing() == Timing::field ? within_time(integer_of(row.words[time_])) : kDawn;
  }

  void allow_rows(std::size_t most) noexcept override {
    is_rationed_ = most != kUnbounded;
    for (Circuit::Node& node : circuit_.nodes()) {
      if (node.has_workers) node.feed->allow_rows(most);
    }
  }
  [[nodiscard]] std::uint64_t delivered() noexcept override {
    return circuit_.nodes().empty() ? 0 : circuit_.nodes().back().feed->delivered();
  }

  [[nodiscard]] Time next_work() noexcept override {
    Time first = kNever;
    Time reach = kDawn;  // How far the workers just before the segment have come.
    for (Circuit::Segment& segment : circuit_.segments()) {
      if (reach > segment.now) return kDawn;
      const auto look_at = [&](Circuit::Node& node) {
        const Time due = node.feed->next_work();
        // A timer that the clock has passed waits for the workers before it.
        if (due == kDawn || due > circuit_.clock()) first = std::min(first, due);
      };
      for (Circuit::Node* node : segment.inner) look_at(*node);
      if (segment.last == nullptr) break;
      look_at(*segment.last);
      reach = segment.last->has_workers ? segment.last->feed->progress() : kDawn;
    }
    return first;
  }

  [[nodiscard]] bool ring_on_work(AnyBell& bell) noexcept override {
    bool all = true;
    for (Circuit::Node& node : circuit_.nodes()) all &= node.feed->ring_on_work(bell);
    return all;
  }

  [[nodiscard]] Report report() const override {
    Report report = circuit_.report();
    report.grown += text_.grown();
    return report;
  }

 private:
  enum class Phase : std::uint8_t { open, busy, failed, stopped };

  WEIR_INLINE Push push_one(const RowRef& row, bool may_wait) {
    const std::uint64_t before = circuit_.accepted();
    Push result = Push::closed;
    guarded([&]() WEIR_INLINE_LAMBDA {
      is_direct_ ? void(result = circuit_.push_direct(row, may_wait))
                 : circuit_.push(row, stamps_ && !stamp_if_held({&row, 1}));
    });
    return circuit_.accepted() != before ? Push::accepted : result;
  }

  [[nodiscard]] bool stamp_if_held(std::span<const RowRef> rows) const noexcept {
    if (held_time_ == kDawn) return false;
    // A row's spare slots are the engine's to write.
    for (const RowRef row : rows)
      const_cast<Word*>(row.words)[time_] = word_of(std::max(held_time_, clock()));
    return true;
  }

  template <class Work>
  WEIR_INLINE void guarded(Work work) {
    if (is_open()) attempt(work);
  }

  /// The first real error is kept.
  template <class Work>
  WEIR_INLINE void attempt(Work work) {
    Phase after = std::exchange(phase_, Phase::busy);
    try {
      work();
    } catch (const Halted&) {
      note_stages_error();
      after = Phase::failed;
    } catch (...) {
      if (!error_) error_ = std::current_exception();
      failure_.note(error_);
      after = Phase::failed;
    }
    phase_ = after;
  }

  // A stage that fails halts those before it, so the last one's error is the real one.
  WEIR_COLD void note_stages_error() noexcept {
    const auto& nodes = circuit_.nodes();
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) failure_.note(node->feed->error());
  }

  // After a failure each stage still gives what was due before it, so the rows do not depend on the workers.
  void stop_stages(Incomplete incomplete) {
    for (Circuit::Segment& segment : circuit_.segments()) {
      if (phase_ == Phase::failed) attempt([&] { circuit_.catch_up(segment); });
      for (Circuit::Node* node : segment.inner) stop_stage(*node, incomplete);
      if (segment.last == nullptr) break;
      stop_stage(*segment.last, incomplete);
      if (phase_ == Phase::failed) attempt([&] { circuit_.hand_on(segment); });
    }
    if (phase_ == Phase::failed && (error_ || circuit_.is_satisfied())) failure_.replace(error_);
    phase_ = Phase::stopped;
  }

  void stop_stage(Circuit::Node& node, Incomplete incomplete) {
    const bool is_due = node.stage.is_due_at_stop();
    const Incomplete mode = phase_ == Phase::failed ? Incomplete::discard
                            : is_due                ? Incomplete::emit
                                                    : incomplete;
    if (phase_ != Phase::failed) {
      // Its workers must be done with the rows that came before, which have the mark as it was.
      attempt([&] { node.feed->drain(); });
      circuit_.mark_partial(!is_due);
    }
    // A stage that fails stops those before it, so the later of two errors came first.
    const std::exception_ptr earlier = std::exchange(error_, nullptr);
    attempt([&] {
      try {
        node.feed->stop(mode);
      } catch (...) {
        if (!circuit_.is_before_limit(node)) throw;
      }
    });
    if (!error_) error_ = earlier;
  }

  PassingText text_;
  Slot time_;
  bool is_direct_;
  bool stamps_;
  bool sinks_on_workers_;
  Phase phase_ = Phase::open;
  std::exception_ptr error_;
  Failure failure_;
  Time held_time_ = kDawn;
  bool is_rationed_ = false;
  Circuit circuit_;
  const void* identity_;
};

}  // namespace

std::unique_ptr<Feed<RowRef>> make_graph_feed(const std::shared_ptr<const Program>& program,
                                              const Options& options, const PassingText& text, RowSinks sinks,
                                              bool system_clock, Loader* saved, MakeStageFeed make) {
  return std::make_unique<GraphFeed>(program, options, text, std::move(sinks), system_clock, saved, make);
}

}  // namespace weir::detail
