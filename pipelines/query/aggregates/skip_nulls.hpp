// Lets a kernel take values that may be null: it skips them, and counts them. A state starts with the
// kernel's own, so the kernel itself can add a value that is not null.
#pragma once

#include "weir/aggregates/kernel.hpp"

namespace weir::detail {

template <class Kernel>
struct SkipNulls;

template <MergingKernel Kernel>
  requires(!RunningKernel<Kernel>)
struct SkipNulls<Kernel> {
  static constexpr bool kReadsTime = requires { requires Kernel::kReadsTime; };
  static constexpr bool kCommutes = requires { requires Kernel::kCommutes; };
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.inner, self.nulls); }

    typename Kernel::State inner;
    std::uint64_t nulls;
  };

  [[nodiscard]] State identity() const { return {kernel.identity(), 0}; }
  template <class T>
  [[nodiscard]] WEIR_INLINE State lift(const std::optional<T>& value, Time time) const {
    return value ? State{kernel.lift(*value, time), 0} : State{kernel.identity(), 1};
  }
  [[nodiscard]] WEIR_INLINE State merge(const State& a, const State& b) const {
    return {kernel.merge(a.inner, b.inner), a.nulls + b.nulls};
  }
  [[nodiscard]] auto result(const State& state, std::uint64_t count) const {
    return kernel.result(state.inner, count - state.nulls);
  }

  Kernel kernel;
};

template <RunningKernel Kernel>
struct SkipNulls<Kernel> {
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.inner, self.nulls); }

    typename Kernel::State inner;
    std::uint64_t nulls = 0;
  };
  using Item = std::optional<typename Kernel::Item>;
  static constexpr std::size_t kBytesPerValue = bytes_per_value<Kernel>();

  template <class T>
  [[nodiscard]] WEIR_INLINE Item lift(const std::optional<T>& value) const {
    return value ? Item(kernel.lift(*value)) : std::nullopt;
  }
  template <class T>
  WEIR_INLINE void gather(State& state, const std::optional<T>& value, Arena& arena) const {
    if (value) return gather_with(kernel, state.inner, *value, arena);
    ++state.nulls;
  }
  WEIR_INLINE void add(State& state, const Item& item, Arena& arena) const {
    if (item) return kernel.add(state.inner, *item, arena);
    ++state.nulls;
  }
  WEIR_INLINE void remove(State& state, const Item& item, Arena& arena) const {
    if (item) return kernel.remove(state.inner, *item, arena);
    --state.nulls;
  }
  void merge_in(State& state, const State& other, Arena& arena) const {
    kernel.merge_in(state.inner, other.inner, arena);
    state.nulls += other.nulls;
  }
  void unmerge(State& state, const State& other, Arena& arena) const {
    kernel.unmerge(state.inner, other.inner, arena);
    state.nulls -= other.nulls;
  }
  void clear(State& state, Arena& arena) const noexcept { kernel.clear(state.inner, arena); }
  [[nodiscard]] auto result(const State& state, std::uint64_t count) const {
    return kernel.result(state.inner, count - state.nulls);
  }

  Kernel kernel;
};

}  // namespace weir::detail
