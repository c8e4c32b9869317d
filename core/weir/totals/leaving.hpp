#pragma once

#include <cstdint>

namespace weir::detail {

/// How events leave a window or a group, which decides how its aggregates can be kept.
enum class Leaving : std::uint8_t {
  all_at_once,  ///< Or never.
  oldest_first,
  in_any_order,
};

}  // namespace weir::detail
