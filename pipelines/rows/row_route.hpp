// Finds the worker for something that comes from a checkpoint, of which only a key may be left.
#pragma once

#include <algorithm>
#include <vector>

#include "rows/row_keys.hpp"

namespace weir::detail {

/// The keys that it is given must have all the parts of the route among them.
class RowRoute {
 public:
  RowRoute(const RowKeys& route, std::size_t event_width) : route_(&route), event_(event_width) {}

  [[nodiscard]] bool is_within(const RowKeys& keys) const noexcept {
    return std::ranges::all_of(route_->slots(),
                               [&](Slot slot) { return std::ranges::count(keys.slots(), slot) != 0; });
  }

  [[nodiscard]] std::uint64_t hash_of_event(RowRef event) const noexcept {
    return route_->hash(route_->probe(event));
  }

  [[nodiscard]] std::uint64_t hash_of_key(const RowKeys& keys, const Byte* stored) const noexcept {
    WEIR_ASSERT(is_within(keys));
    return hash_of_event(with_parts(keys, stored));
  }
  [[nodiscard]] std::uint64_t hash_of_keys(const RowKeys& keys, const Byte* stored, const RowKeys& more_keys,
                                           const Byte* more_stored) const noexcept {
    with_parts(keys, stored);
    return hash_of_event(with_parts(more_keys, more_stored));
  }

 private:
  /// Puts a key's parts back where an event has them. A hash takes no notice of null flags.
  RowRef with_parts(const RowKeys& keys, const Byte* stored) const noexcept {
    const Word* part = RowEvents::view(stored).words;
    for (const Slot slot : keys.slots()) event_[slot] = *++part;
    return {event_.data()};
  }

  const RowKeys* route_;
  mutable std::vector<Word> event_;
};

}  // namespace weir::detail
