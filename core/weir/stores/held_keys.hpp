// For a window that has `keys`: the keys of the events that it holds, in one table for all partitions.
#pragma once

#include "weir/state/saved_keys.hpp"
#include "weir/windows/window.hpp"

namespace weir::detail {

template <class Window>
class HeldKeys {
 public:
  HeldKeys(Arena& /*arena*/, const Window& /*window*/, std::size_t /*value_bytes*/, std::size_t /*keys*/) {}
};

template <KeyedWindow Window>
class HeldKeys<Window> : public KeyTable<ScopedKeys<decltype(Window::keys)>> {
  using Table = KeyTable<ScopedKeys<decltype(Window::keys)>>;

 public:
  HeldKeys(Arena& arena, const Window& window, std::size_t value_bytes, std::size_t keys)
      : Table(arena, {window.keys}, value_bytes, keys) {}

  [[nodiscard]] WEIR_INLINE typename Table::Probe key_of(const auto& event, Index partition) const {
    return {this->keys().keys.probe(event), partition};
  }

  /// The window's own, without the partition.
  [[nodiscard]] const auto& own_keys() const noexcept { return this->keys().keys; }

  /// For a key from a checkpoint.
  Entry add_new(const Byte* stored, Index partition) {
    const auto found = this->find_or_insert({own_keys().view(stored), partition});
    Loader::require(found.inserted);
    return {found.key, found.value, found.index};
  }
};

}  // namespace weir::detail
