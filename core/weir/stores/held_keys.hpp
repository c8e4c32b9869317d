// For a window that has `keys`: the keys of the events that it holds, in one table for all partitions.
#pragma once

#include "weir/state/key_table.hpp"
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
};

}  // namespace weir::detail
