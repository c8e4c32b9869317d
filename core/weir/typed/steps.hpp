// The steps that a typed pipeline has been given for one stage.
#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

namespace weir::detail {

enum class StepKind : std::uint8_t {
  source,  ///< Where the events come from, if not straight from `push`.
  key,
  time,
  filter,
  lateness,
  window,
  aggregates,
  process,
  timer,      ///< For the `process` that ended the stage before.
  own_timer,  ///< The same, once it has been moved to that stage.
  sink,
  on_workers,
  late,
  snapshot,
  jump,
  error
};

template <StepKind kGiven, class T>
struct BuilderStep {
  static constexpr StepKind kKind = kGiven;
  T value;
};

/// A step that the pipeline was not given.
struct Absent {};

/// A builder can be used again, unless a step can only be moved.
template <class T>
T copy_or_move(T& value) {
  if constexpr (std::is_copy_constructible_v<T>) {
    return value;
  } else {
    return std::move(value);
  }
}

template <class EventType, class... Given>
class Steps {
 public:
  using Event = EventType;

  explicit Steps(Given... given) : given_(std::move(given)...) {}

  /// Any of them.
  template <StepKind... kKinds>
  static constexpr bool has() noexcept {
    return (((std::uint32_t{1} << static_cast<unsigned>(kKinds)) | ...) & kKindsGiven) != 0;
  }

  template <StepKind kKind, class T>
  [[nodiscard]] auto plus(T value) const {
    return Steps<Event, Given..., BuilderStep<kKind, T>>(copy_or_move(std::get<Given>(given_))...,
                                                         {std::move(value)});
  }

  template <StepKind kKind, class Otherwise = Absent>
  [[nodiscard]] auto get([[maybe_unused]] Otherwise otherwise = {}) const {
    if constexpr (has<kKind>()) {
      return copy_or_move(peek<kKind>());
    } else {
      return otherwise;
    }
  }

  template <StepKind kKind>
  [[nodiscard]] auto& peek() const noexcept {
    constexpr std::size_t kAt = [] {
      std::size_t before = 0;
      (void)((Given::kKind != kKind && ++before != 0) && ...);
      return before;
    }();
    return std::get<kAt>(given_).value;
  }

  [[nodiscard]] Steps take() const { return Steps(copy_or_move(std::get<Given>(given_))...); }

 private:
  static constexpr std::uint32_t kKindsGiven = (0U | ... | (1U << static_cast<unsigned>(Given::kKind)));

  mutable std::tuple<Given...> given_;
};

}  // namespace weir::detail
