// One of two operators, where an argument of the window decides which is the better.
#pragma once

#include <optional>

#include "weir/operators/operator.hpp"

namespace weir::detail {

/// Only the first has a shortcut.
template <class First, class Second>
class EitherOperator {
 public:
  using Event = typename First::Event;

  template <class... Arguments>
  explicit EitherOperator(bool first, Arguments&&... arguments) {
    if (first) {
      first_.emplace(std::forward<Arguments>(arguments)...);
    } else {
      second_.emplace(std::forward<Arguments>(arguments)...);
    }
  }

  void begin(Time start, auto& out) { first_ ? first_->begin(start, out) : second_->begin(start, out); }
  WEIR_INLINE void event(const Event& event, Time time, Stamp stamp, auto& out) {
    first_ ? first_->event(event, time, stamp, out) : second_->event(event, time, stamp, out);
  }
  WEIR_INLINE void advance(Time clock, auto& out) {
    first_ ? first_->advance(clock, out) : second_->advance(clock, out);
  }
  void flush(Time clock, auto& out) { first_ ? first_->flush(clock, out) : second_->flush(clock, out); }

  WEIR_INLINE Entry shortcut(const Event& event, Time time) const {
    return first_ ? first_->shortcut(event, time) : Entry{};
  }
  WEIR_INLINE void take_shortcut(const Entry& entry, const Event& event, Stamp stamp, auto& out) {
    first_->take_shortcut(entry, event, stamp, out);
  }

  void collect(std::vector<HeldEvent>& held) const {
    first_ ? first_->collect(held) : second_->collect(held);
  }
  [[nodiscard]] Time next_due() const noexcept { return first_ ? first_->next_due() : second_->next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept { return first_ ? first_->keys() : second_->keys(); }

 private:
  std::optional<First> first_;
  std::optional<Second> second_;
};

}  // namespace weir::detail
