#pragma once

#include <optional>

namespace weir {

/// What `with_latest` makes of an event.
template <class Left, class Right>
struct Joined {
  Left left;
  std::optional<Right> right;  ///< The one that arrived last for the key, if any has.
};

}  // namespace weir
