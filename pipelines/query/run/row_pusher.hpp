// Prepares rows, and feeds them on.
#pragma once

#include <array>

#include "query/expression/preparer.hpp"
#include "query/program/program.hpp"
#include "query/row_engine.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

/// Those of its steps that have any work.
inline std::vector<Preparer> preparers_for(const Bus& bus, const TextReserve& text) {
  std::vector<Preparer> preparers;
  for (const Preparation& step : bus.steps) {
    if (Preparer preparer(step, bus.width, text); preparer.has_work())
      preparers.push_back(std::move(preparer));
  }
  return preparers;
}

class RowPusher {
 public:
  RowPusher(const Program& program, const TextReserve& text)
      : preparers_(preparers_for(program.buses.front(), text)), width_(program.input.width) {}

  /// Adds to `accepted` as it goes, and stops early if the feed closes. Throws BadRow.
  void push(Feed<RowRef>& feed, Word* rows, std::size_t count, std::size_t& accepted) {
    for (std::size_t done = 0; done < count; done += Preparer::kMostRows) {
      const std::size_t size = std::min(count - done, Preparer::kMostRows);
      Word* const first = rows + done * width_;
      point_at(first, size);
      std::size_t ready = size;
      const Preparer* failed = nullptr;
      for (Preparer& preparer : preparers_) {
        if (const std::size_t good = preparer.prepare(first, ready); std::exchange(ready, good) != good)
          failed = &preparer;
      }
      const std::size_t taken = feed.push_many({batch_.data(), ready});
      accepted += taken;
      if (taken != ready) return;
      if (failed != nullptr && feed.is_open()) throw BadRow(done + ready, failed->fault());
    }
  }

  /// For pushing a single row. Throws BadRow.
  WEIR_INLINE RowRef prepared(Word* row) {
    try {
      for (Preparer& preparer : preparers_) preparer.prepare(row);
    } catch (const EvaluationError& error) {
      throw BadRow(0, error.what());
    }
    return {row};
  }

 private:
  // Callers mostly fill the same rows again, which leaves nothing to do.
  void point_at(const Word* rows, std::size_t count) noexcept {
    const std::size_t right = batch_[0].words == rows ? pointing_ : 0;
    for (std::size_t i = right; i < count; ++i) batch_[i].words = rows + i * width_;
    pointing_ = std::max(right, count);
  }

  std::vector<Preparer> preparers_;
  std::size_t width_;
  std::array<RowRef, Preparer::kMostRows> batch_;
  std::size_t pointing_ = 0;  // How many of the batch point at consecutive rows.
};

}  // namespace weir::detail
