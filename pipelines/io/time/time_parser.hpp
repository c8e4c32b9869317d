// From the text of a time to nanoseconds since the epoch.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/time/time_options.hpp"

namespace weir::detail {

struct CivilTime;
class Zone;

/// Threads may share one.
class TimeParser {
 public:
  /// Throws OptionError for an unknown zone or format code.
  explicit TimeParser(const TimeOptions& options);

  /// Text by the format if there is one; otherwise one of the usual forms, or a number.
  [[nodiscard]] std::optional<Time> parse(std::string_view text) const;

  /// Why `parse` refused `text`: the rest of a sentence whose subject is that text.
  [[nodiscard]] std::string objection(std::string_view text) const;

  /// The time at which the zone's clocks show `reading`, which counts as if it were in UTC.
  [[nodiscard]] Time in_zone(Time reading) const;

  /// Of the local times that this or a copy has read and that the clocks showed twice, the earliest.
  [[nodiscard]] std::optional<Time> repeated_reading() const noexcept;

 private:
  [[nodiscard]] std::optional<Int128> local_time(Int128 reading, std::string_view zone_name) const;
  [[nodiscard]] Int128 time_in(const Zone& zone, Int128 reading) const noexcept;
  [[nodiscard]] std::optional<CivilTime> parse_civil(std::string_view text) const;
  [[nodiscard]] std::optional<Time> parse_number(std::string_view text) const;

  std::optional<Time> unit_;
  std::string format_;
  int offset_ = 0;  // Of text that has none, unless there is a zone.
  std::shared_ptr<const Zone> zone_;
  bool has_zone_;  // Or an offset, that the user gave.
  std::shared_ptr<std::atomic<Time>> repeated_ = std::make_shared<std::atomic<Time>>(kNever);
};

}  // namespace weir::detail
