// Prepares rows, and feeds them on.
#pragma once

#include <array>

#include "query/expression/preparer.hpp"
#include "query/plan/plan.hpp"
#include "query/row_engine.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

class RowPusher {
 public:
  explicit RowPusher(const Plan& plan)
      : preparer_(plan.preparation, plan.events.width, {std::size_t{64} << 10U}), width_(plan.events.width) {}

  /// Adds to `accepted` as it goes, and stops early if the feed closes. Throws BadRow.
  void push(Feed<RowRef>& feed, Word* rows, std::size_t count, std::size_t& accepted) {
    for (std::size_t done = 0; done < count; done += Preparer::kMostRows) {
      const std::size_t size = std::min(count - done, Preparer::kMostRows);
      Word* const first = rows + done * width_;
      for (std::size_t i = 0; i < size; ++i) batch_[i].words = first + i * width_;
      const std::size_t ready = preparer_.has_work() ? preparer_.prepare(first, size) : size;
      const std::size_t taken = feed.push_many({batch_.data(), ready});
      accepted += taken;
      if (taken != ready) return;
      if (ready != size) throw BadRow(done + ready, preparer_.fault());
    }
  }

  Push try_push(Feed<RowRef>& feed, Word* row) {
    try {
      if (preparer_.has_work()) preparer_.prepare(row);
    } catch (const EvaluationError& error) {
      throw BadRow(0, error.what());
    }
    return feed.try_push({row});
  }

 private:
  Preparer preparer_;
  std::size_t width_;
  std::array<RowRef, Preparer::kMostRows> batch_;
};

}  // namespace weir::detail
