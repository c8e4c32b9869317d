// Aggregates of distinct values, where a value can be hashed and the result does not depend on their order.
#pragma once

#include <cstring>

#include "weir/aggregates/kernel.hpp"
#include "weir/aggregates/sums.hpp"
#include "weir/base/hash.hpp"
#include "weir/state/counted_set.hpp"

namespace weir::detail {

/// For values that are equal just when their bytes are, once numbers are canonical. Beyond what a
/// CountedSet needs, it has `Item`, which `keep` makes of an input, and `view` of either.
template <Plain T>
struct BytewiseValues {
  using Value = T;
  using Item = T;
  static constexpr bool kOwnsMemory = false;

  static T keep(const T& value) noexcept { return value; }
  WEIR_INLINE static T view(const T& value) noexcept {
    if constexpr (std::is_floating_point_v<T>) {
      return canonical(value);
    } else {
      return value;
    }
  }
  WEIR_INLINE static std::uint64_t hash(const T& value, std::uint64_t seed) noexcept {
    return mix(mix_bytes(&value, sizeof(T), seed));
  }
  WEIR_INLINE static bool equal(const T& a, const T& b) noexcept {
    return std::memcmp(&a, &b, sizeof(T)) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
  }
  static T own(const T& value, Arena& /*arena*/) noexcept { return value; }
  static void disown(const T& /*value*/) noexcept {}
  static void save(Saver& saver, const T& value) { save_value(saver, value); }
  static T load(Loader& loader, Arena& arena) {
    T value{};
    load_value(loader, value, arena);
    return value;
  }
};

/// `Inner` is given each value as its first copy comes, and gives it back as the last goes.
template <class Values, class Inner = Count>
  requires RunningKernel<Inner> || std::same_as<Inner, Count>
struct Distinct {
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.values, self.inner); }

    CountedSet<Values> values;
    typename Inner::State inner;
  };
  using Item = typename Values::Item;
  static constexpr std::size_t kBytesPerValue = CountedSet<Values>::kBytesPerValue + bytes_per_value<Inner>();

  static Item lift(const auto& input) { return Values::keep(input); }

  WEIR_INLINE void gather(State& state, const auto& input, Arena& arena) const {
    const Value value = Values::view(input);
    [[maybe_unused]] const bool is_new = state.values.add(value, 1, arena);
    if constexpr (kRuns) {
      if (is_new) gather_with(inner, state.inner, value, arena);
    }
  }
  void add(State& state, const Item& item, Arena& arena) const {
    add_copies(state, Values::view(item), 1, arena);
  }
  void remove(State& state, const Item& item, Arena& arena) const {
    remove_copies(state, Values::view(item), 1, arena);
  }
  void merge_in(State& state, const State& other, Arena& arena) const {
    other.values.for_each(
        [&](Value value, std::uint64_t copies) { add_copies(state, value, copies, arena); });
  }
  void unmerge(State& state, const State& other, Arena& arena) const {
    other.values.for_each(
        [&](Value value, std::uint64_t copies) { remove_copies(state, value, copies, arena); });
  }
  void clear(State& state, Arena& arena) const noexcept {
    state.values.clear(arena);
    if constexpr (kRuns) inner.clear(state.inner, arena);
  }

  [[nodiscard]] auto result(const State& state, std::uint64_t /*count*/) const {
    return inner.result(state.inner, state.values.size());
  }

  Inner inner{};

 private:
  using Value = typename Values::Value;
  static constexpr bool kRuns = RunningKernel<Inner>;

  void add_copies(State& state, const Value& value, std::uint64_t copies, Arena& arena) const {
    [[maybe_unused]] const bool is_new = state.values.add(value, copies, arena);
    if constexpr (kRuns) {
      if (is_new) inner.add(state.inner, inner.lift(value), arena);
    }
  }
  void remove_copies(State& state, const Value& value, std::uint64_t copies, Arena& arena) const {
    [[maybe_unused]] const bool is_gone = state.values.remove(value, copies, arena);
    if constexpr (kRuns) {
      if (is_gone) inner.remove(state.inner, inner.lift(value), arena);
    }
  }
};

}  // namespace weir::detail
