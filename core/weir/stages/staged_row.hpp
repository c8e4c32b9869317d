// What the first stages send from a worker to the feeding thread, and their places in the order of rows.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include "weir/stages/stage.hpp"

namespace weir::detail {

inline constexpr std::size_t kMostBranches = 32;
using BranchSet = std::uint32_t;

enum class StagedKind : std::uint8_t { row, late, start, stop };

template <class... Stages>
struct StagedRow {
  template <std::size_t kAt>
  using Stage = std::tuple_element_t<kAt, std::tuple<Stages...>>;

  template <std::size_t kAt>
  [[nodiscard]] WEIR_INLINE auto row() const noexcept {
    return load<typename Stage<kAt>::Row>(bytes.data());
  }
  template <std::size_t kAt>
  [[nodiscard]] auto late() const noexcept {
    return load<typename Stage<kAt>::Event>(bytes.data());
  }

  /// A failure before it keeps it from being delivered.
  void drop() const noexcept {
    if (counts != nullptr) counts->drop_from(settled_before);
  }

  StagedKind kind = StagedKind::row;
  std::uint8_t branch = 0;
  Handover handover{};
  StageCounts* counts = nullptr;
  std::uint64_t settled_before = 0;
  std::array<Byte, std::max({sizeof(typename Stages::Row)..., sizeof(typename Stages::Event)...})> bytes{};
};

/// At one time, the branches' timers come first, a branch at a time; and then the events, each through
/// every branch. That leaves 56 bits to number the events.
struct StagedOrder {
  static constexpr std::uint64_t kEvent = std::uint64_t{1} << 62U;

  static constexpr std::uint64_t of_timer(std::size_t branch, std::uint64_t arrival) noexcept {
    return branch << 56U | arrival;
  }
  /// A branch that meets the clock as it was before the event has its turn before the others.
  static constexpr std::uint64_t of_event(std::uint64_t arrival, std::size_t branch = 0,
                                          bool before_clock = true) noexcept {
    return kEvent | arrival << 6U | (before_clock ? 0 : kMostBranches) | branch;
  }
  static constexpr std::uint64_t arrival_in(std::uint64_t place) noexcept { return (place & ~kEvent) >> 6U; }
};

}  // namespace weir::detail
