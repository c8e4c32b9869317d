// Which column of an input a query uses as time, by the weight of its buckets, joins and frames.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "query/parse/lineage.hpp"

namespace weir::detail {

class ClockFinder {
 public:
  /// `is_chosen` tells the input from the query's others.
  ClockFinder(const Lineage& lineage, std::function<bool(const StreamSyntax&)> is_chosen)
      : lineage_(lineage), is_chosen_(std::move(is_chosen)) {}

  /// Of a window function that reads a stage, and not an input.
  void note_descriptor(const Syntax& time, const Statement& select) {
    note_time(time, select, Evidence::certain);
  }
  /// True if the key is a bucket, as far as its spelling shows.
  bool note_bucket(const Syntax& key, const Statement& select);
  void note_over(const OverSyntax& over, const Statement& select);
  void note_join(const JoinSyntax& join, const Statement& select);

  /// The first of those that have the surest use.
  [[nodiscard]] const std::optional<std::string>& column() const noexcept { return column_; }
  /// Whether a bucket, frame or join waits out the lateness, on any input.
  [[nodiscard]] bool can_be_late() const noexcept { return can_be_late_; }

 private:
  /// How surely a use shows a column to be the time.
  enum class Evidence : std::uint8_t { none, equated, named_so, compared, shifted, certain };

  void note_time(const Syntax& time, const Statement& select, Evidence evidence);

  const Lineage& lineage_;
  std::function<bool(const StreamSyntax&)> is_chosen_;
  Evidence evidence_ = Evidence::none;
  std::optional<std::string> column_;
  bool can_be_late_ = false;
};

}  // namespace weir::detail
