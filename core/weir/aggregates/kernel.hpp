// A kernel is the arithmetic of one aggregate, over values. It knows nothing of events or windows.
// `result(state, count)` is empty where the aggregate has no value. Checkpoints hold its State and Item as
// base/saved_value.hpp says, so a change to either needs a new format version.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "weir/base/real.hpp"
#include "weir/base/saved_value.hpp"
#include "weir/state/arena.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// Combines partial results, oldest first, and never takes one back. A sliding result therefore
/// depends only on what the window holds. `lift(value, time)` is the state of one value; a kernel
/// that uses the time says so with `kReadsTime`, and one whose parts may be merged in any order, with
/// `kCommutes`.
template <class K>
concept MergingKernel = requires(const K kernel, const typename K::State state) {
  { kernel.identity() } -> std::same_as<typename K::State>;
  { kernel.merge(state, state) } -> std::same_as<typename K::State>;
  kernel.result(state, std::uint64_t{});
};

/// Keeps one state, from which a value can be taken back exactly. `lift(value)` is the Item that
/// a window keeps in order to do so.
template <class K>
concept RunningKernel =
    requires(const K kernel, typename K::State state, const typename K::Item item, Arena& arena) {
      kernel.add(state, item, arena);
      kernel.remove(state, item, arena);
      kernel.merge_in(state, state, arena);
      kernel.unmerge(state, state, arena);
      kernel.clear(state, arena);
      kernel.result(state, std::uint64_t{});
    };

/// Adds a value that will not be taken back by itself. A kernel that gains by knowing so has `gather`.
template <RunningKernel K>
WEIR_INLINE void gather_with(const K& kernel, typename K::State& state, const auto& value, Arena& arena) {
  if constexpr (requires { kernel.gather(state, value, arena); }) {
    kernel.gather(state, value, arena);
  } else {
    kernel.add(state, kernel.lift(value), arena);
  }
}

/// The most that a kernel takes from the arena for each value, whichever states have them.
template <class K>
constexpr std::size_t bytes_per_value() noexcept {
  if constexpr (requires { K::kBytesPerValue; }) return K::kBytesPerValue;
  return 0;
}

struct Nothing {};

/// The one order of values: NaN is above every number.
template <class T>
constexpr bool sorts_before(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a < b || (std::isnan(b) && !std::isnan(a));
  } else {
    return a < b;
  }
}

template <class T>
constexpr std::optional<T> value_if(bool defined, const T& value) {
  return defined ? std::optional<T>(value) : std::nullopt;
}

}  // namespace weir::detail
