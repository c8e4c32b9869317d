// A join is one keyed operator over events that say which side they came from. None of them is late.
//
// Its Shape has, besides `keys` and `events`:
//   is_right(event), time_of(event), has_null_key(event)
//   joins(left, right)                         the rest of the condition
//   emit_pair(out, left, right or null, info)
#pragma once

#include "weir/windows/trail.hpp"

namespace weir::detail {

struct JoinRules {
  /// A pair's right time less its left time lies within these. An as-of join has only the second.
  Time least = 0;
  Time most = 0;
  Trail left{};
  Trail right{};
  /// Otherwise a left event meets what has come from the right so far, and all times are 0.
  bool by_time = true;
  bool keeps_unmatched = false;
};

}  // namespace weir::detail
