// What follows a stage: a sink, or a step that makes events of its rows and another stage.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>

#include "weir/stages/stage.hpp"

namespace weir::detail {

/// A row that only wraps an event can be given to a function that takes the event.
template <class Use, class Row>
concept TakesRow = std::invocable<Use&, const Row&> || requires(Use use, const Row row) {
  use(row.event);
  requires !requires { row.end; };
};

template <class Use, class Row>
WEIR_INLINE decltype(auto) give_row(Use& use, const Row& row) {
  if constexpr (std::invocable<Use&, const Row&>) {
    return use(row);
  } else {
    return use(row.event);
  }
}

template <class Sink>
struct ToSink {
  static constexpr std::size_t kStages = 0;

  static void for_each_stage(const auto& /*visit*/) noexcept {}

  Sink sink;
};

template <class Link, class Stage, class OnLate, class Next>
struct ToStage {
  static constexpr std::size_t kStages = 1 + Next::kStages;

  void for_each_stage(const auto& visit) const {
    visit(stage);
    next.for_each_stage(visit);
  }

  Link link;
  Stage stage;
  OnLate on_late;
  Next next;
};

/// A plan as it runs. If `kSameKey`, each worker has one, and `home` is the hash that sent a row's cause
/// there.
template <class Plan, bool kSameKey>
class Chain;

template <class Plan>
struct ChainParts {
  Plan& plan;
  Arena& arena;
  const Capacity& capacity;
};

template <class Sink, bool kSameKey>
class Chain<ToSink<Sink>, kSameKey> {
 public:
  explicit Chain(const ChainParts<ToSink<Sink>>& parts) noexcept : sink_(parts.plan.sink) {}

  WEIR_INLINE void take(const auto& row, Handover /*handover*/, std::uint64_t /*home*/) {
    give_row(sink_, row);
    rows_.add();
    if (row.partial) partial_rows_.add();
  }

  static void begin(Time /*start*/) noexcept {}
  static void advance(Time /*clock*/) noexcept {}
  static void flush(Time /*clock*/) noexcept {}
  static void close() noexcept {}
  void save(Saver& saver) const { saver.put(rows_.get(), partial_rows_.get()); }
  void load(const Resuming& from) {
    load_count(from, rows_);
    load_count(from, partial_rows_);
  }
  static Time next_due() noexcept { return kNever; }
  static std::uint64_t keys() noexcept { return 0; }
  [[nodiscard]] std::uint64_t delivered() const noexcept { return rows_.get(); }

  void add_to(Report& report, std::size_t /*place*/) const noexcept {
    report.rows += rows_.get();
    report.partial_rows += partial_rows_.get();
  }

 private:
  Sink& sink_;
  Counter rows_;
  Counter partial_rows_;
};

template <class Link, class Stage, class OnLate, class Next, bool kSameKey>
class Chain<ToStage<Link, Stage, OnLate, Next>, kSameKey> {
  using Plan = ToStage<Link, Stage, OnLate, Next>;
  using Input = typename Stage::Input;

 public:
  explicit Chain(const ChainParts<Plan>& parts)
      : plan_(parts.plan),
        stage_({plan_.stage, parts.arena, parts.capacity}),
        next_({plan_.next, parts.arena, parts.capacity}) {}

  /// The timers up to the handover's clock must have fired.
  WEIR_INLINE void take(const auto& row, Handover handover, std::uint64_t home) {
    const std::uint64_t arrival = stage_.counts.accepted.next();
    const auto& made = give_row(plan_.link, row);
    const Input* input = event_in(made);
    if (input == nullptr || !plan_.stage.passes(*input)) return stage_.counts.filtered.add();
    if constexpr (kSameKey && !Stage::kFacts.stateless) {
      if (plan_.stage.hash(*input) != home) throw_other_key();
    }
    if constexpr (Stage::timing() == Timing::field) handover.time = plan_.stage.time_of(*input);
    stage_.event(*input, {handover.clock, arrival}, {within_time(handover.time), row.time, row.partial},
                 Onward{*this, home});
  }

  void begin(Time start) {
    stage_.begin(start, Onward{*this});
    next_.begin(start);
  }
  /// No timer may be due before `clock`, since each stage fires all of its own before the next one does.
  void advance(Time clock) {
    stage_.advance(clock, Onward{*this});
    next_.advance(clock);
  }
  void flush(Time clock) {
    stage_.flush(clock, Onward{*this});
    next_.flush(clock);
  }
  void close() noexcept {
    stage_.close();
    next_.close();
  }
  void save(Saver& saver) {
    stage_.save(saver);
    next_.save(saver);
  }
  void load(const Resuming& from) {
    stage_.load(from);
    next_.load(from);
  }

  [[nodiscard]] WEIR_INLINE Time next_due() const noexcept {
    return std::min(stage_.next_due(), next_.next_due());
  }
  [[nodiscard]] std::uint64_t keys() const noexcept { return stage_.keys() + next_.keys(); }
  [[nodiscard]] std::uint64_t delivered() const noexcept {
    return stage_.counts.late.get() + next_.delivered();
  }

  void add_to(Report& report, std::size_t place) const noexcept {
    stage_.counts.add_to(report.stages[place]);
    next_.add_to(report, place + 1);
  }

 private:
  struct Onward {
    WEIR_INLINE void row(const typename Stage::Row& row, Handover handover, const auto& /*out*/) const {
      constexpr bool kRehashes = kSameKey && !Stage::kFacts.stateless;
      chain.next_.take(row, handover, kRehashes ? chain.plan_.stage.hash_of_key(row.key) : home);
      chain.stage_.counts.rows.add();
    }
    void late(const typename Stage::Event& event, Handover /*handover*/, const auto& /*out*/) const {
      chain.plan_.on_late(event);
      chain.stage_.counts.late.add();
    }
    static void fail(const auto& /*out*/) noexcept {}

    Chain& chain;
    std::uint64_t home = 0;
  };

  static const Input* event_in(const Input& made) noexcept { return &made; }
  static const Input* event_in(const std::optional<Input>& made) noexcept { return made ? &*made : nullptr; }

  [[noreturn]] WEIR_COLD static void throw_other_key() {
    throw std::logic_error("sink_on_workers: a later stage's event has another key than its row; use sink()");
  }

  Plan& plan_;
  RunningStage<Stage, false> stage_;
  Chain<Next, kSameKey> next_;
};

}  // namespace weir::detail
