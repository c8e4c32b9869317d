// What the planner knows of a column that can serve as time.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "query/parse/lineage.hpp"
#include "weir/windows/trail.hpp"

namespace weir::detail {

struct TimeFacts {
  [[nodiscard]] TimeFacts shifted(Time by) const;
  [[nodiscard]] TimeFacts in_buckets(Time width, Time origin) const;
  [[nodiscard]] TimeFacts in_buckets(const std::shared_ptr<const Calendar>& buckets) const;
  /// After a stage that holds rows back by `awaited`, and has given those up to any value of it as `out`
  /// says. Absent if this has nothing to do with that.
  [[nodiscard]] std::optional<TimeFacts> after(const TimeFacts& awaited, const Trail& out) const;
  /// No row lies between two of this column's values, so a time there is complete with the value before it. A
  /// stage that groups by the column relies on that.
  [[nodiscard]] Trail aligned(const Trail& given) const;

  /// Then it never goes back as that time goes on.
  [[nodiscard]] bool is_bucket_of(const TimeFacts& time) const;
  /// Whether the values that this can have, once shifted, are those that the other can.
  [[nodiscard]] bool lines_up_with(const TimeFacts& other, Int128 shift = 0) const;

  Trail trail{};
  bool may_be_late = false;  ///< No stage has dropped the rows that trail by more.

  /// Columns of one family lie within known distances of one time, and so of each other.
  std::size_t family = 0;
  Time least = 0;
  Time most = 0;

  /// A bucket or a window's bound. Its values are `phase + k * step`.
  bool is_bound = false;
  Time step = 1;
  Time phase = 0;
  /// If there is one, its values are `phase` after the bounds of this, and `step` is the most that they are
  /// apart.
  std::shared_ptr<const Calendar> calendar{};
  std::shared_ptr<const TimeFacts> never_after{};  ///< What a bucket was made of.
};

/// Those of a time, shifted by durations or put in buckets. `of_name` gives a name's.
std::optional<TimeFacts> time_facts(const Syntax& syntax,
                                    const std::function<std::optional<TimeFacts>(const Syntax&)>& of_name);

/// Throws QueryError. `user` says what wanted one.
[[noreturn]] void not_a_time(const Syntax& syntax, const std::string& user);

}  // namespace weir::detail
