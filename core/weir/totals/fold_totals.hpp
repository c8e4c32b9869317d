// The aggregates of a group whose events leave all at once, if ever. It keeps no events.
#pragma once

#include <algorithm>

#include "weir/aggregates/aggregate.hpp"

namespace weir::detail {

/// State: the number of events, then `merged`, then `running`.
template <class Aggregates>
class FoldTotals {
 public:
  FoldTotals(Arena& arena, const Aggregates& aggregates) : aggregates_(aggregates), arena_(arena) {}

  [[nodiscard]] const Aggregates& aggregates() const noexcept { return aggregates_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return running_at() + aggregates_.bytes().running; }
  void reserve(const Capacity& capacity) const {
    arena_.reserve(capacity.events, aggregates_.bytes().per_value);
  }

  static std::uint64_t size(const Byte* state) noexcept { return as<std::uint64_t>(state); }
  static Byte* merged(Byte* state) noexcept { return state + kMergedAt; }
  Byte* running(Byte* state) const noexcept { return state + running_at(); }
  Summary summary(Byte* state) const noexcept {
    return {merged(state), nullptr, running(state), size(state)};
  }

  WEIR_INLINE void init(Byte* state) const {
    new (state) std::uint64_t{0};
    aggregates_.init_merged(merged(state));
    aggregates_.init_running(running(state));
  }

  WEIR_INLINE void destroy(Byte* state) const noexcept {
    aggregates_.destroy_merged(merged(state));
    aggregates_.destroy_running(running(state), arena_);
  }

  void reset(Byte* state) const {
    destroy(state);
    init(state);
  }

  template <class Event>
  WEIR_INLINE void add(Byte* state, const Event& event, Time time) const {
    ++as<std::uint64_t>(state);  // First, so that a query's aggregates can be jumped to.
    aggregates_.fold(merged(state), running(state), event, time, arena_);
  }

  /// `add` for a run of events that `count` has counted, an aggregate at a time.
  static void count(Byte* state) noexcept { ++as<std::uint64_t>(state); }
  void add_counted(const auto& run) const { aggregates_.fold_run(run, kMergedAt, running_at(), arena_); }

  /// Moves everything in `newer` into `state`, and destroys `newer`.
  void absorb(Byte* state, Byte* newer) const {
    aggregates_.merge(merged(state), merged(state), merged(newer));
    if (size(newer) > size(state)) {  // Merging a bag in costs its size, so move the smaller one.
      std::swap_ranges(running(state), state + bytes(), running(newer));
    }
    aggregates_.merge_in(running(state), running(newer), arena_);
    as<std::uint64_t>(state) += size(newer);
    destroy(newer);
  }

  void save(Saver& saver, Byte* state) const {
    saver.put(size(state));
    aggregates_.save_merged(saver, merged(state));
    aggregates_.save_running(saver, running(state));
  }
  /// Other totals load only into a state that `init` has just made. These can also take raw memory.
  void load(Loader& loader, Byte* state) const {
    loader.read(as<std::uint64_t>(state));
    aggregates_.load_merged(loader, merged(state), arena_);
    aggregates_.load_running(loader, running(state), arena_);
  }

 private:
  static constexpr std::size_t kMergedAt = sizeof(std::uint64_t);
  [[nodiscard]] std::size_t running_at() const noexcept { return kMergedAt + aggregates_.bytes().merged; }

  Aggregates aggregates_;
  Arena& arena_;
};

}  // namespace weir::detail
