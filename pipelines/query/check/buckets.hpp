// time_bucket and date_trunc.
#pragma once

#include "query/parse/lineage.hpp"

namespace weir::detail {

/// Buckets start at `origin + k * width`.
struct Bucket {
  Time width;
  Time origin;
  const Syntax& time;
};

/// For a call that `is_bucket_call`. Throws QueryError.
[[nodiscard]] Bucket bucket_of(const Syntax& call);

/// A duration, or text that spells one. Throws QueryError.
[[nodiscard]] Time span_given(const Syntax& given);

}  // namespace weir::detail
