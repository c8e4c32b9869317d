// Keeps rows from the host's sinks while a replay warms the engine.
#pragma once

#include <concepts>
#include <utility>

#include "weir/base/bytes.hpp"

namespace weir::detail {

/// Workers may read it, so the owner changes it only after a drain, which leaves them idle.
struct alignas(kApart) Mute {
  bool on = false;
};

inline constexpr Mute kNeverMuted;

template <class Sink>
struct MutedSink {
  template <class Row>
    requires std::invocable<Sink&, const Row&>
  WEIR_INLINE void operator()(const Row& row) {
    if (!mute->on) [[likely]] {
      sink(row);
    }
  }

  Sink sink;
  const Mute* mute;
};

template <class Sink>
MutedSink<Sink> behind(const Mute* mute, Sink sink) {
  return {std::move(sink), mute};
}

/// For an engine that cannot be warmed.
template <class Sink>
Sink behind(std::nullptr_t /*mute*/, Sink sink) {
  return sink;
}

}  // namespace weir::detail
