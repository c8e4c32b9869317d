// Core's operators behind one interface, so that the runtime is compiled once for all queries.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "query/run/row_shape.hpp"

namespace weir::detail {

/// The operations are those of the Operator concept.
class AnyOperator {
 public:
  virtual ~AnyOperator() = default;

  virtual void begin(Time start, RowOutput& out) = 0;
  virtual void event(RowRef event, Time time, Stamp stamp, RowOutput& out) = 0;
  virtual void advance(Time clock, RowOutput& out) = 0;
  virtual void flush(Time clock, RowOutput& out) = 0;
  virtual void collect(std::vector<HeldEvent>& held) const = 0;
  [[nodiscard]] virtual Time next_due() const noexcept = 0;
  [[nodiscard]] virtual std::uint64_t keys() const noexcept = 0;

  [[nodiscard]] virtual bool has_quiet_path() const noexcept = 0;
  /// Takes events for as long as they are quiet, moving `clock`. Returns how many.
  virtual std::size_t take_quiet_run(std::span<const RowRef> events, Time& clock) = 0;
};

template <class Op>
class ErasedOperator final : public AnyOperator {
 public:
  template <class... Arguments>
  ErasedOperator(const Plan& plan, Arena& arena, const Capacity& capacity, const Arguments&... arguments)
      : op_(arena, capacity, RowShape(plan), arguments...),
        time_(plan.time),
        passes_(plan.preparation.passes) {}

  void begin(Time start, RowOutput& out) override { op_.begin(start, out); }
  void event(RowRef event, Time time, Stamp stamp, RowOutput& out) override {
    op_.event(event, time, stamp, out);
  }
  void advance(Time clock, RowOutput& out) override { op_.advance(clock, out); }
  void flush(Time clock, RowOutput& out) override { op_.flush(clock, out); }
  void collect(std::vector<HeldEvent>& held) const override { op_.collect(held); }
  [[nodiscard]] Time next_due() const noexcept override { return op_.next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept override { return op_.keys(); }

  [[nodiscard]] bool has_quiet_path() const noexcept override { return HasQuietPath<Op, RowRef>; }

  std::size_t take_quiet_run([[maybe_unused]] std::span<const RowRef> events,
                             [[maybe_unused]] Time& clock) override {
    std::size_t taken = 0;
    if constexpr (HasQuietPath<Op, RowRef>) {
      std::array<Byte*, kLongestRun> states;
      Time latest = clock;
      for (const RowRef event : events.first(std::min(events.size(), kLongestRun))) {
        if (passes_ != kNoSlot && event.words[passes_] == 0) break;
        const Time time = time_ == kNoSlot ? latest : integer_of(event.words[time_]);
        Byte* state = time == kNever ? nullptr : op_.quiet_place(event, time);
        if (state == nullptr) break;
        op_.quiet_totals().count(state);
        states[taken++] = state;
        latest = std::max(latest, time);
      }
      const bool by_time = op_.quiet_time(1) != 0;
      if (taken != 0)
        op_.quiet_totals().add_counted(
            FoldRun{events.first(taken), states.data(), by_time ? time_ : kNoSlot});
      clock = latest;
    }
    return taken;
  }

 private:
  static constexpr std::size_t kLongestRun = 128;

  Op op_;
  Slot time_;
  Slot passes_;
};

template <class Op, class... Arguments>
std::unique_ptr<AnyOperator> make_erased(const Plan& plan, Arena& arena, const Capacity& capacity,
                                         const Arguments&... arguments) {
  return std::make_unique<ErasedOperator<Op>>(plan, arena, capacity, arguments...);
}

// Each of these has its own file, to keep the compiler's work in small pieces.
std::unique_ptr<AnyOperator> make_function_operator(const Plan& plan, Arena& arena, const Capacity& capacity);
std::unique_ptr<AnyOperator> make_aggregating_operator(const Plan& plan, Arena& arena,
                                                       const Capacity& capacity);
std::unique_ptr<AnyOperator> make_linked_operator(const Plan& plan, Arena& arena, const Capacity& capacity);

}  // namespace weir::detail
