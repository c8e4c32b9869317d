// A key's events in order of time, back to the one that stood at the earliest time that can be asked for.
#pragma once

#include <cstring>

#include "weir/base/codec.hpp"
#include "weir/state/arena.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// A ring, which doubles when it is full.
struct History {
  Byte* cells = nullptr;
  std::size_t mask = 1;
  std::size_t first = 0;
  std::size_t size = 0;
};

/// `time_of` gives the time of a kept event.
template <class Events>
class Histories {
 public:
  Histories(Arena& arena, const Events& events) : events_(events), arena_(arena) {}

  static std::size_t bytes() noexcept { return sizeof(History); }
  static void prefetch(const Byte* place) noexcept { __builtin_prefetch(as<History>(place).cells); }

  /// A ring may be half empty, and has left as much again behind it.
  void reserve(const Capacity& capacity) const {
    arena_.reserve(capacity.keys + 2 * capacity.events, 2 * events_.bytes());
  }
  void init(Byte* place) const {
    auto* history = new (place) History();
    history->cells = arena_.take(2 * events_.bytes());
  }

  WEIR_INLINE void append(Byte* place, const auto& event, Time time, Time needed_from, auto time_of) const {
    auto& history = as<History>(place);
    WEIR_ASSERT(history.size == 0 || time_of(cell(history, history.size - 1)) <= time);
    while (history.size != 0 && (history.size == 1 ? time : time_of(cell(history, 1))) <= needed_from) {
      events_.drop(cell(history, 0), arena_);
      ++history.first;
      --history.size;
    }
    if (history.size > history.mask) [[unlikely]] {
      grow(history);
    }
    events_.keep(cell(history, history.size), event, arena_);
    ++history.size;
  }

  /// The last that is not after `time`, or null.
  [[nodiscard]] const Byte* as_of(const Byte* place, Time time, auto time_of) const {
    const auto& history = as<History>(place);
    if (const Byte* newest = cell(history, history.size - 1); time_of(newest) <= time) return newest;
    std::size_t low = 0;
    for (std::size_t high = history.size - 1; low < high;) {
      const std::size_t middle = (low + high) / 2;
      time_of(cell(history, middle)) <= time ? low = middle + 1 : high = middle;
    }
    return low == 0 ? nullptr : cell(history, low - 1);
  }

  void save(Saver& saver, const Byte* place) const {
    const auto& history = as<History>(place);
    for (std::size_t i = 0; i < history.size; ++i) events_.save(saver, cell(history, i));
  }
  /// Reads all the record, after `init`.
  void load(Loader& record, Byte* place) const {
    auto& history = as<History>(place);
    do {
      if (history.size > history.mask) grow(history);
      events_.load(record, cell(history, history.size++), arena_);
    } while (!record.is_done());
  }

 private:
  [[nodiscard]] Byte* cell(const History& history, std::size_t place) const noexcept {
    return history.cells + ((history.first + place) & history.mask) * events_.bytes();
  }

  [[gnu::noinline]] void grow(History& history) const {
    const std::size_t bytes = events_.bytes();
    Byte* larger = arena_.take(2 * history.size * bytes);
    for (std::size_t i = 0; i < history.size; ++i) std::memcpy(larger + i * bytes, cell(history, i), bytes);
    arena_.give(history.cells, history.size * bytes);
    history = {larger, 2 * history.size - 1, 0, history.size};
  }

  Events events_;
  Arena& arena_;
};

/// In place of those, for a join by arrival of events that own no memory: the one event is in the key's
/// entry.
template <class Events>
class Latest {
 public:
  Latest(Arena& arena, const Events& /*events*/) : arena_(arena) {}

  static std::size_t bytes() noexcept { return Events::bytes(); }
  static void prefetch(const Byte* /*place*/) noexcept {}
  static void reserve(const Capacity& /*capacity*/) noexcept {}
  static void init(Byte* /*place*/) noexcept {}

  WEIR_INLINE void append(Byte* place, const auto& event, Time /*time*/, Time /*needed_from*/,
                          auto /*time_of*/) const {
    Events::keep(place, event, arena_);
  }
  static const Byte* as_of(const Byte* place, Time /*time*/, auto /*time_of*/) noexcept { return place; }

  static void save(Saver& saver, const Byte* place) { Events::save(saver, place); }
  void load(Loader& record, Byte* place) const { Events::load(record, place, arena_); }

 private:
  Arena& arena_;
};

}  // namespace weir::detail
