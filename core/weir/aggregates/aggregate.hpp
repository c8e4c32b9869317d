// An aggregate is a kernel and the way to its input. Its state lies in up to three places:
//   merged   the state of a merging kernel, of which a window may keep many;
//   running  the one state of a running kernel;
//   item     what a sliding window keeps of each event, to take it out of `running` later.
// An event's *cell* is its own merged states, which are `lifted`, and then its items.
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

struct StateBytes {
  std::size_t merged = 0;
  std::size_t running = 0;
  std::size_t item = 0;
  std::size_t per_value = 0;  ///< What a bag takes from the arena.

  constexpr StateBytes operator+(const StateBytes& other) const noexcept {
    return {merged + other.merged, running + other.running, item + other.item, per_value + other.per_value};
  }
};

/// `Input` is called with the event and the arena, and gives the kernel's value. One that serves only window
/// functions may take the event's time in place of the arena.
template <class Kernel, class Input>
  requires MergingKernel<Kernel> || RunningKernel<Kernel>
struct Aggregate {
  using State = typename Kernel::State;
  static constexpr bool kRuns = RunningKernel<Kernel>;
  static constexpr bool kMerges = !kRuns && !std::is_empty_v<State>;
  static constexpr bool kCommutes = !kMerges || requires { requires Kernel::kCommutes; };

  static constexpr StateBytes bytes() noexcept {
    if constexpr (!kRuns) {
      return {.merged = kBytesOf<State>};
    } else {
      return {0, kBytesOf<State>, kBytesOf<typename Kernel::Item>, bytes_per_value<Kernel>()};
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
      gather_with(kernel, as<State>(running), read(event, time, arena), arena);
    } else if constexpr (kMerges) {
      append(as<State>(merged), kernel.lift(read(event, time, arena), time));
    }
  }

  /// As `fold`, and leaves the event's own state in `lifted` and `item`.
  template <class Event>
  WEIR_INLINE void push(Byte* merged, Byte* running, Byte* lifted, Byte* item, const Event& event,
                        Arena& arena) const {
    if constexpr (kRuns) {
      auto value = kernel.lift(input(event, arena));
      kernel.add(as<State>(running), value, arena);
      new (item) typename Kernel::Item(std::move(value));
    } else if constexpr (kMerges) {
      State value = kernel.lift(input(event, arena), 0);
      append(as<State>(merged), value);
      new (lifted) State(std::move(value));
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
  WEIR_INLINE void replace(Byte* merged, Byte* running, Byte* lifted, Byte* item, const Event& event,
                           Arena& arena) const {
    pop(running, lifted, item, arena);
    push(merged, running, lifted, item, event, arena);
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

  /// Makes `into` cover `count` states, of which there is at least one.
  WEIR_INLINE void merge_run(Byte* into, const Byte* first, std::size_t count, std::size_t stride) const {
    if constexpr (kMerges) {
      State all = as<State>(first);
#pragma GCC unroll 4
      for (std::size_t i = 1; i < count; ++i) all = kernel.merge(all, as<State>(first + i * stride));
      as<State>(into) = std::move(all);
    }
  }

  WEIR_INLINE void merge_in(Byte* running, const Byte* other, Arena& arena) const {
    if constexpr (kRuns) kernel.merge_in(as<State>(running), as<State>(other), arena);
  }
  WEIR_INLINE void unmerge(Byte* running, const Byte* other, Arena& arena) const {
    if constexpr (kRuns) kernel.unmerge(as<State>(running), as<State>(other), arena);
  }

  // Each load makes its state in raw memory, or over one that is empty.

  void save_merged(Saver& saver, const Byte* merged) const {
    if constexpr (kMerges) detail::save_value(saver, as<State>(merged));
  }
  void load_merged(Loader& loader, Byte* merged, Arena& arena) const {
    if constexpr (kMerges) detail::load_value(loader, *new (merged) State(kernel.identity()), arena);
  }
  void save_running(Saver& saver, const Byte* running) const {
    if constexpr (kRuns) detail::save_value(saver, as<State>(running));
  }
  void load_running(Loader& loader, Byte* running, Arena& arena) const {
    if constexpr (kRuns) detail::load_value(loader, *new (running) State(), arena);
  }
  void save_item(Saver& saver, const Byte* item) const {
    if constexpr (kRuns) detail::save_value(saver, as<typename Kernel::Item>(item));
  }
  void load_item(Loader& loader, Byte* item, Arena& arena) const {
    if constexpr (kRuns) detail::load_value(loader, *new (item) typename Kernel::Item(), arena);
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

  template <class Event>
  WEIR_INLINE decltype(auto) read(const Event& event, [[maybe_unused]] Time time,
                                  [[maybe_unused]] Arena& arena) const {
    if constexpr (std::is_invocable_v<const Input&, const Event&, Time>) {
      return input(event, time);
    } else {
      return input(event, arena);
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

/// An event's cell takes at least a word, so that a checkpoint cannot ask for more cells than it has bytes.
void save_cell(Saver& saver, const auto& aggregates, const Byte* cell) {
  if (aggregates.bytes().merged + aggregates.bytes().item == 0) return saver.put(0);
  aggregates.save_merged(saver, cell);
  aggregates.save_items(saver, cell + aggregates.bytes().merged);
}

void load_cell(Loader& loader, const auto& aggregates, Byte* cell, Arena& arena) {
  if (aggregates.bytes().merged + aggregates.bytes().item == 0)
    return Loader::require(loader.get<int>() == 0);
  aggregates.load_merged(loader, cell, arena);
  aggregates.load_items(loader, cell + aggregates.bytes().merged, arena);
}

}  // namespace weir::detail
