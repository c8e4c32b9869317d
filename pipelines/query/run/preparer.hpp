// Carries out a plan's Preparation, and feeds the rows on.
#pragma once

#include <array>

#include "rows/row_keys.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

struct Plan;

class Preparer {
 public:
  explicit Preparer(const Plan& plan);

  /// Adds to `accepted` as it goes, and stops early if the feed closes. Throws BadRow.
  void push(Feed<RowRef>& feed, Word* rows, std::size_t count, std::size_t& accepted);
  Push try_push(Feed<RowRef>& feed, Word* row);

 private:
  static constexpr std::size_t kBatch = 256;

  void prepare(Word* row);
  void point_at(const Word* rows, std::size_t count) noexcept;

  const Plan& plan_;
  bool has_work_;
  TextBuffer text_;
  std::array<RowRef, kBatch> batch_;
  std::size_t pointing_ = 0;  // How many of the batch point at consecutive rows.
};

}  // namespace weir::detail
