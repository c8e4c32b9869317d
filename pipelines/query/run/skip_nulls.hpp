// Lets a kernel take values that may be null: it skips them, and counts the others for itself.
#pragma once

#include "weir/aggregates/kernel.hpp"

namespace weir::detail {

template <class Kernel>
struct SkipNulls;

template <MergingKernel Kernel>
  requires(!RunningKernel<Kernel>)
struct SkipNulls<Kernel> {
  struct State {
    std::uint64_t count;
    typename Kernel::State inner;
  };

  [[nodiscard]] State identity() const { return {0, kernel.identity()}; }
  template <class T>
  [[nodiscard]] WEIR_INLINE State lift(const std::optional<T>& value, Time time) const {
    return value ? State{1, kernel.lift(*value, time)} : identity();
  }
  [[nodiscard]] WEIR_INLINE State merge(const State& a, const State& b) const {
    return {a.count + b.count, kernel.merge(a.inner, b.inner)};
  }
  [[nodiscard]] auto result(const State& state, std::uint64_t /*count*/) const {
    return kernel.result(state.inner, state.count);
  }

  Kernel kernel;
};

template <RunningKernel Kernel>
struct SkipNulls<Kernel> {
  struct State {
    std::uint64_t count = 0;
    typename Kernel::State inner;
  };
  using Item = std::optional<typename Kernel::Item>;
  static constexpr std::size_t kBytesPerValue = [] {
    if constexpr (requires { Kernel::kBytesPerValue; }) return Kernel::kBytesPerValue;
    return std::size_t{0};
  }();

  template <class T>
  [[nodiscard]] WEIR_INLINE Item lift(const std::optional<T>& value) const {
    return value ? Item(kernel.lift(*value)) : std::nullopt;
  }
  WEIR_INLINE void add(State& state, const Item& item, Arena& arena) const {
    if (!item) return;
    kernel.add(state.inner, *item, arena);
    ++state.count;
  }
  WEIR_INLINE void remove(State& state, const Item& item, Arena& arena) const {
    if (!item) return;
    kernel.remove(state.inner, *item, arena);
    --state.count;
  }
  void merge_in(State& state, const State& other, Arena& arena) const {
    kernel.merge_in(state.inner, other.inner, arena);
    state.count += other.count;
  }
  void unmerge(State& state, const State& other, Arena& arena) const {
    kernel.unmerge(state.inner, other.inner, arena);
    state.count -= other.count;
  }
  void clear(State& state, Arena& arena) const noexcept { kernel.clear(state.inner, arena); }
  [[nodiscard]] auto result(const State& state, std::uint64_t /*count*/) const {
    return kernel.result(state.inner, state.count);
  }

  Kernel kernel;
};

}  // namespace weir::detail
