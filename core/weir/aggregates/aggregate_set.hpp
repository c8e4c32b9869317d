// The operations of Aggregate over all of a pipeline's aggregates.
#pragma once

#include "weir/aggregates/aggregate.hpp"

namespace weir::detail {

/// `Members` has `bytes()` and `commutes()`, and `each` calls a function with each aggregate and the offsets
/// of its state.
template <class Members>
struct AggregateSet : Members {
  WEIR_INLINE void init_merged(Byte* merged) const {
    this->each([&](const auto& one, const StateBytes& at) { one.init_merged(merged + at.merged); });
  }
  WEIR_INLINE void init_running(Byte* running) const {
    this->each([&](const auto& one, const StateBytes& at) { one.init_running(running + at.running); });
  }
  WEIR_INLINE void destroy_merged(Byte* merged) const noexcept {
    this->each([&](const auto& one, const StateBytes& at) { one.destroy_merged(merged + at.merged); });
  }
  WEIR_INLINE void destroy_running(Byte* running, Arena& arena) const noexcept {
    this->each(
        [&](const auto& one, const StateBytes& at) { one.destroy_running(running + at.running, arena); });
  }

  template <class Event>
  WEIR_INLINE void fold(Byte* merged, Byte* running, const Event& event, Time time, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) WEIR_INLINE_LAMBDA {
      one.fold(merged + at.merged, running + at.running, event, time, arena);
    });
  }
  template <class Event>
  WEIR_INLINE void push(Byte* merged, Byte* running, Byte* cell, const Event& event, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) WEIR_INLINE_LAMBDA {
      one.push(merged + at.merged, running + at.running, cell + at.merged, item_in(cell, at), event, arena);
    });
  }
  template <class Event>
  WEIR_INLINE void replace(Byte* merged, Byte* running, Byte* cell, const Event& event, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) WEIR_INLINE_LAMBDA {
      one.replace(merged + at.merged, running + at.running, cell + at.merged, item_in(cell, at), event,
                  arena);
    });
  }
  WEIR_INLINE void pop(Byte* running, Byte* cell, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) WEIR_INLINE_LAMBDA {
      one.pop(running + at.running, cell + at.merged, item_in(cell, at), arena);
    });
  }

  WEIR_INLINE void merge(Byte* into, const Byte* older, const Byte* newer) const {
    this->each([&](const auto& one, const StateBytes& at) {
      one.merge(into + at.merged, older + at.merged, newer + at.merged);
    });
  }
  WEIR_INLINE void copy(Byte* into, const Byte* from) const {
    this->each([&](const auto& one, const StateBytes& at) { one.copy(into + at.merged, from + at.merged); });
  }
  WEIR_INLINE void merge_suffixes(Byte* last, std::size_t count, std::size_t stride,
                                  const Byte* after) const {
    this->each([&](const auto& one, const StateBytes& at) {
      one.merge_suffixes(last + at.merged, count, stride, after + at.merged);
    });
  }
  WEIR_INLINE void merge_run(Byte* into, const Byte* first, std::size_t count, std::size_t stride) const {
    this->each([&](const auto& one, const StateBytes& at) {
      one.merge_run(into + at.merged, first + at.merged, count, stride);
    });
  }
  WEIR_INLINE void merge_in(Byte* running, const Byte* other, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) {
      one.merge_in(running + at.running, other + at.running, arena);
    });
  }
  WEIR_INLINE void unmerge(Byte* running, const Byte* other, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) {
      one.unmerge(running + at.running, other + at.running, arena);
    });
  }

  void save_merged(Saver& saver, const Byte* merged) const {
    this->each([&](const auto& one, const StateBytes& at) { one.save_merged(saver, merged + at.merged); });
  }
  void load_merged(Loader& loader, Byte* merged, Arena& arena) const {
    this->each(
        [&](const auto& one, const StateBytes& at) { one.load_merged(loader, merged + at.merged, arena); });
  }
  void save_running(Saver& saver, const Byte* running) const {
    this->each([&](const auto& one, const StateBytes& at) { one.save_running(saver, running + at.running); });
  }
  void load_running(Loader& loader, Byte* running, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) {
      one.load_running(loader, running + at.running, arena);
    });
  }
  void save_items(Saver& saver, const Byte* items) const {
    this->each([&](const auto& one, const StateBytes& at) { one.save_item(saver, items + at.item); });
  }
  void load_items(Loader& loader, Byte* items, Arena& arena) const {
    this->each([&](const auto& one, const StateBytes& at) { one.load_item(loader, items + at.item, arena); });
  }

 private:
  WEIR_INLINE Byte* item_in(Byte* cell, const StateBytes& at) const noexcept {
    return cell + this->bytes().merged + at.item;
  }
};

}  // namespace weir::detail
