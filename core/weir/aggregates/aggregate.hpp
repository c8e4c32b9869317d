// An aggregate is a kernel and the way to its input. Its state lies in up to three places:
//   merged   the state of a merging kernel, of which a window may keep many;
//   running  the one state of a running kernel;
//   item     what a sliding window keeps of each event, to take it out of `running` later.
// Every operation ignores the places that its kernel does not use.
#pragma once

#include <memory>
#include <utility>

#include "weir/aggregates/kernel.hpp"

namespace weir::detail {

/// All that is needed to compute results. `newer`, if not null, is to be merged after `merged`.
struct Summary {
  const Byte* merged = nullptr;
  const Byte* newer = nullptr;
  const Byte* running = nullptr;
  std::uint64_t size = 0;
};

/// Where the states of all the aggregates begin. One argument, so that a virtual call passes no more
/// than fit in registers.
struct PushPlaces {
  Byte* merged;
  Byte* running;
  Byte* lifted;
  Byte* item;
};

struct StateBytes {
  std::size_t merged = 0;
  std::size_t running = 0;
  std::size_t item = 0;
  std::size_t per_value = 0;  ///< What a bag takes from the arena.

  constexpr StateBytes operator+(const StateBytes& other) const noexcept {
    return {merged + other.merged, running + other.running, item + other.item, per_value + other.per_value};
  }
};

/// `Input` is called with the event and the arena, and gives the kernel's value.
template <class Kernel, class Input>
  requires MergingKernel<Kernel> || RunningKernel<Kernel>
struct Aggregate {
  using State = typename Kernel::State;
  static constexpr bool kRuns = RunningKernel<Kernel>;
  static constexpr bool kMerges = !kRuns && !std::is_empty_v<State>;

  static constexpr StateBytes bytes() noexcept {
    if constexpr (!kRuns) {
      return {.merged = kBytesOf<State>};
    } else if constexpr (requires { Kernel::kBytesPerValue; }) {
      return {0, kBytesOf<State>, kBytesOf<typename Kernel::Item>, Kernel::kBytesPerValue};
    } else {
      return {0, kBytesOf<State>, kBytesOf<typename Kernel::Item>, 0};
    }
  }

  WEIR_INLINE void init_merged(Byte* merged) const {
    if constexpr (kMerges) new (merged) State(kernel.identity());
  }
  WEIR_INLINE void init_running(Byte* running) const {
    if constexpr (kRuns) new (running) State();
  }
  WEIR_INLINE void destroy_merged(Byte* merged) const noexcept {
    if constexpr (kMerges) std::destroy_at(&as<State>(merged));
  }
  WEIR_INLINE void destroy_running(Byte* running, Arena& arena) const noexcept {
    if constexpr (kRuns) kernel.clear(as<State>(running), arena);
  }

  /// Adds an event that will not be taken out by itself.
  template <class Event>
  WEIR_INLINE void fold(Byte* merged, Byte* running, const Event& event, Time time, Arena& arena) const {
    if constexpr (kRuns) {
      kernel.add(as<State>(running), kernel.lift(input(event, arena)), arena);
    } else if constexpr (kMerges) {
      append(as<State>(merged), kernel.lift(input(event, arena), time));
    }
  }

  /// As `fold`, and leaves the event's own state in `lifted` and `item`.
  template <class Event>
  WEIR_INLINE void push(const PushPlaces& to, const StateBytes& at, const Event& event, Arena& arena) const {
    if constexpr (kRuns) {
      auto value = kernel.lift(input(event, arena));
      kernel.add(as<State>(to.running + at.running), value, arena);
      new (to.item + at.item) typename Kernel::Item(std::move(value));
    } else if constexpr (kMerges) {
      State value = kernel.lift(input(event, arena), 0);
      append(as<State>(to.merged + at.merged), value);
      new (to.lifted + at.merged) State(std::move(value));
    }
  }

  /// Undoes `push`, but for `merged`.
  WEIR_INLINE void pop(Byte* running, Byte* lifted, Byte* item, Arena& arena) const {
    if constexpr (kRuns) {
      auto& value = as<typename Kernel::Item>(item);
      kernel.remove(as<State>(running), value, arena);
      std::destroy_at(&value);
    }
    destroy_merged(lifted);
  }

  /// `pop`, then `push` into the same places.
  template <class Event>
  WEIR_INLINE void replace(const PushPlaces& to, const StateBytes& at, const Event& event,
                           Arena& arena) const {
    pop(to.running + at.running, to.lifted + at.merged, to.item + at.item, arena);
    push(to, at, event, arena);
  }

  WEIR_INLINE void merge(Byte* into, const Byte* older, const Byte* newer) const {
    if constexpr (kMerges) as<State>(into) = kernel.merge(as<State>(older), as<State>(newer));
  }
  WEIR_INLINE void copy(Byte* into, const Byte* from) const {
    if constexpr (kMerges) as<State>(into) = as<State>(from);
  }

  /// Going back from `last` through `count` states, makes each cover those after it, and `after` too.
  WEIR_INLINE void merge_suffixes(Byte* last, std::size_t count, std::size_t stride,
                                  const Byte* after) const {
    if constexpr (kMerges) {
      State suffix = as<State>(after);
      for (std::size_t i = 0; i < count; ++i) {
        auto& state = as<State>(last - i * stride);
        suffix = kernel.merge(state, suffix);
        state = suffix;
      }
    }
  }

  WEIR_INLINE void merge_in(Byte* running, const Byte* other, Arena& arena) const {
    if constexpr (kRuns) kernel.merge_in(as<State>(running), as<State>(other), arena);
  }
  WEIR_INLINE void unmerge(Byte* running, const Byte* other, Arena& arena) const {
    if constexpr (kRuns) kernel.unmerge(as<State>(running), as<State>(other), arena);
  }

  /// `at` says where this aggregate's state lies among that of the others.
  [[nodiscard]] WEIR_INLINE auto result(const Summary& summary, const StateBytes& at) const {
    if constexpr (kRuns) {
      return kernel.result(as<State>(summary.running + at.running), summary.size);
    } else if constexpr (kMerges) {
      const auto& older = as<State>(summary.merged + at.merged);
      if (summary.newer == nullptr) return kernel.result(older, summary.size);
      return kernel.result(kernel.merge(older, as<State>(summary.newer + at.merged)), summary.size);
    } else {
      return kernel.result(State{}, summary.size);
    }
  }

  WEIR_INLINE void append(State& state, const State& newer) const {
    if constexpr (requires { kernel.picks_newer(state, newer); }) {
      if (kernel.picks_newer(state, newer)) state = newer;  // Spares a store, and is easy to predict.
    } else {
      state = kernel.merge(state, newer);
    }
  }

  // Not [[no_unique_address]], here or elsewhere: clang 16 miscompiles braces that initialise such members.
  Kernel kernel;
  Input input;
};

/// The same operations over all of a pipeline's aggregates. `Members` has `bytes()`, and calls a
/// function with each aggregate and the offsets of its state: `each` on all that have state,
/// `each_merging` and `each_running` on at least those of one kind.
template <class Members>
struct AggregateSet : Members {
  WEIR_INLINE void init_merged(Byte* merged) const {
    this->each_merging([&](const auto& one, const StateBytes& at) { one.init_merged(merged + at.merged); });
  }
  WEIR_INLINE void init_running(Byte* running) const {
    this->each_running(
        [&](const auto& one, const StateBytes& at) { one.init_running(running + at.running); });
  }
  WEIR_INLINE void destroy_merged(Byte* merged) const noexcept {
    if (!this->owns_memory()) return;
    this->each_merging(
        [&](const auto& one, const StateBytes& at) { one.destroy_merged(merged + at.merged); });
  }
  WEIR_INLINE void destroy_running(Byte* running, Arena& arena) const noexcept {
    if (!this->owns_memory()) return;
    this->each_running(
        [&](const auto& one, const StateBytes& at) { one.destroy_running(running + at.running, arena); });
  }

  template <class Event>
  WEIR_INLINE void fold(Byte* merged, Byte* running, const Event& event, Time time, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) {
      one.fold(merged + at.merged, running + at.running, event, time, arena);
    });
  }
  template <class Event>
  WEIR_INLINE void push(Byte* merged, Byte* running, Byte* lifted, Byte* item, const Event& event,
                        Arena& arena) const {
    PushPlaces places{merged, running, lifted, item};
    this->each([&](const auto& one, const StateBytes& at) { one.push(places, at, event, arena); });
  }
  template <class Event>
  WEIR_INLINE void replace(Byte* merged, Byte* running, Byte* lifted, Byte* item, const Event& event,
                           Arena& arena) const {
    PushPlaces places{merged, running, lifted, item};
    this->each([&](const auto& one, const StateBytes& at) { one.replace(places, at, event, arena); });
  }
  WEIR_INLINE void pop(Byte* running, Byte* lifted, Byte* item, Arena& arena) const {
    const auto pop_one = [&](const auto& one, const StateBytes& at) {
      one.pop(running + at.running, lifted + at.merged, item + at.item, arena);
    };
    if (this->owns_memory()) {
      this->each(pop_one);
    } else {
      this->each_running(pop_one);
    }
  }

  WEIR_INLINE void merge(Byte* into, const Byte* older, const Byte* newer) const {
    this->each_merging([&](const auto& one, const StateBytes& at) {
      one.merge(into + at.merged, older + at.merged, newer + at.merged);
    });
  }
  WEIR_INLINE void copy(Byte* into, const Byte* from) const {
    this->each_merging(
        [&](const auto& one, const StateBytes& at) { one.copy(into + at.merged, from + at.merged); });
  }
  WEIR_INLINE void merge_suffixes(Byte* last, std::size_t count, std::size_t stride,
                                  const Byte* after) const {
    this->each_merging([&](const auto& one, const StateBytes& at) {
      one.merge_suffixes(last + at.merged, count, stride, after + at.merged);
    });
  }
  WEIR_INLINE void merge_in(Byte* running, const Byte* other, Arena& arena) const {
    this->each_running([&](const auto& one, const StateBytes& at) {
      one.merge_in(running + at.running, other + at.running, arena);
    });
  }
  WEIR_INLINE void unmerge(Byte* running, const Byte* other, Arena& arena) const {
    this->each_running([&](const auto& one, const StateBytes& at) {
      one.unmerge(running + at.running, other + at.running, arena);
    });
  }
};

}  // namespace weir::detail
