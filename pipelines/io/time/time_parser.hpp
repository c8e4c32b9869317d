// From the text of a time to nanoseconds since the epoch.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/time/time_options.hpp"

namespace weir::detail {

struct CivilTime;
class Zone;

/// Immutable, so threads may share one.
class TimeParser {
 public:
  /// Throws OptionError for an unknown zone or format code.
  explicit TimeParser(const TimeOptions& options);

  /// Text by the format if there is one; otherwise one of the usual forms, or a number.
  [[nodiscard]] std::optional<Time> parse(std::string_view text) const;

  /// Why `parse` refused `text`: the rest of a sentence whose subject is that text.
  [[nodiscard]] std::string objection(std::string_view text) const;

 private:
  [[nodiscard]] std::optional<CivilTime> parse_civil(std::string_view text) const;
  [[nodiscard]] std::optional<Time> parse_number(std::string_view text) const;

  std::optional<Time> unit_;
  std::string format_;
  int offset_ = 0;  // Of text that has none, unless there is a zone.
  std::shared_ptr<const Zone> zone_;
};

}  // namespace weir::detail
