// A time zone as plain data: its offsets from UTC, and when each begins. A *reading* is what the zone's
// clocks show, counted as if it were a time in UTC.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "weir/time.hpp"

namespace weir::detail {

inline constexpr Time kDay = 86'400'000'000'000;

/// Immutable, so threads may share one. Times are wide: beyond the range, the first and last offsets hold.
class Zone {
 public:
  struct Change {
    Time at;
    Time offset;
  };

  /// `first_offset` holds before the changes, which are in order.
  explicit Zone(Time first_offset, const std::vector<Change>& changes = {});

  [[nodiscard]] Time offset_at(Time time) const noexcept { return change_at(time)->offset; }
  /// The difference between its greatest and least offsets.
  [[nodiscard]] Time spread() const noexcept { return most_ - least_; }

  /// A reading that is skipped or repeated has the offset that held before the change.
  [[nodiscard]] Int128 time_of(Int128 reading) const noexcept;

  // Unlike the plain conversions, these two never go back as their arguments go on.

  /// The first time at which the clocks show that reading or a later one.
  [[nodiscard]] Int128 time_reaching(Int128 reading) const noexcept;
  /// The first reading beyond all that the clocks have shown before that time.
  [[nodiscard]] Int128 reading_reached(Int128 time) const noexcept;

 private:
  static constexpr unsigned kEraBits = 52;  // An era has 52 days, and so seldom more than one change.

  static std::size_t era_of(Time time) noexcept {
    return (static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(kDawn)) >> kEraBits;
  }
  [[nodiscard]] bool is_last(const Change* change) const noexcept { return change == &changes_.back(); }

  /// The last that is not after `time`.
  [[nodiscard]] const Change* change_at(Time time) const noexcept {
    const Change* change = &changes_[eras_[era_of(time)]];
    while (!is_last(change) && change[1].at <= time) ++change;
    return change;
  }

  std::vector<Change> changes_;                              // The first is at kDawn.
  std::array<std::uint32_t, 1U << (64 - kEraBits)> eras_{};  // The change that holds as each begins.
  Time least_;
  Time most_;
};

}  // namespace weir::detail
