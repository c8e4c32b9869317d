// time_bucket and date_trunc, and the lengths and zones that they share with window functions.
#pragma once

#include <memory>

#include "query/parse/lineage.hpp"
#include "weir/windows/calendar.hpp"

namespace weir::detail {

/// Buckets start at `origin + k * width`.
struct Bucket {
  /// Null if the buckets are all of one length.
  [[nodiscard]] std::shared_ptr<const Calendar> calendar() const;

  Interval width;
  Interval origin;
  const Syntax& time;
  const Syntax* zone;  ///< Null if none is given.
};

// Each of these throws QueryError.

/// For a call that `is_bucket_call`.
[[nodiscard]] Bucket bucket_of(const Syntax& call);

/// A duration or a number of months, or text that spells one.
[[nodiscard]] Interval length_given(const Syntax& given);
/// Likewise, but not months.
[[nodiscard]] Time span_given(const Syntax& given);
/// Likewise, for the offset of windows of that size.
[[nodiscard]] Interval offset_given(const Syntax& given, Interval size);

/// UTC for null.
[[nodiscard]] std::shared_ptr<const Zone> zone_given(const Syntax* name);

}  // namespace weir::detail
