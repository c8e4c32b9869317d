// A number as it is written, for those that must not pass through a double.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "weir/time.hpp"

namespace weir::detail {

struct Numeral {
  /// Absent unless `text` is such as "-1.5" or "1.7e9".
  static std::optional<Numeral> of(std::string_view text) noexcept;

  /// Extra digits round half away from zero. Absent past 38 digits.
  [[nodiscard]] std::optional<Int128> units(int scale) const noexcept;

  bool negative = false;
  std::string_view whole{};  ///< The digits before the point, and those after it.
  std::string_view fraction{};
  std::int64_t exponent = 0;  ///< At most a billion either way.
};

}  // namespace weir::detail
