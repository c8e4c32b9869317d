// Where results go, and how every event comes to be accounted for.
#pragma once

#include "weir/options.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// What a row says beside its values.
struct RowInfo {
  Time time = kDawn;
  bool partial = false;
  Time start = 0;
  Time end = 0;
  Op op = Op::insert;
  bool last = true;
};

/// The clock that a later stage has when it is given a row of that time.
constexpr Time clock_for_next(Time time, bool by_timer) noexcept { return by_timer ? plus(time, -1) : time; }

/// Operators take the final class where they can, which inlines it.
template <class Event, class Row>
class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  virtual void row(const Row& row) = 0;
  virtual void late(const Event& event, Time clock) = 0;

  /// The place in the order of all rows of those that follow. It never goes back.
  void at(Stamp order) noexcept { order_ = order; }
  /// Likewise, for the rows of a timer. To a later stage they come just before the clock reaches its time.
  void at_timer(Stamp due) noexcept { order_ = {due.time, due.arrival | kTimerBit}; }
  [[nodiscard]] bool by_timer() const noexcept { return (order_.arrival & kTimerBit) != 0; }
  [[nodiscard]] Stamp order() const noexcept { return {order_.time, order_.arrival & ~kTimerBit}; }

  /// These events are owed nothing more: their rows are out, or they have none. An event that is
  /// never settled counts as discarded, so no failure can lose one silently.
  void settle(std::uint64_t events) noexcept { settled_ += events; }
  [[nodiscard]] std::uint64_t settled() const noexcept { return settled_; }

 protected:
  ~Output() = default;

 private:
  static constexpr std::uint64_t kTimerBit = std::uint64_t{1} << 63U;

  Stamp order_{kDawn, 0};
  std::uint64_t settled_ = 0;
};

}  // namespace weir::detail
