// Ends a stop that would otherwise outlast a signal by hours.
#pragma once

#include <atomic>
#include <cstdint>

#include "query/row_engine.hpp"
#include "signals.hpp"

namespace weir::cli {

/// A jump of the clock under FORCE_UPDATE, or a window with tiny steps, makes rows without bound from a few
/// events. Every other stop gives rows in proportion to its window state, and is never cut short, however
/// large the state or slow the reader.
class StopLimit {
 public:
  /// For RowSinks::unseen_rows, where a throw fails the engine with true counts. Throws once a signal has
  /// waited too long.
  void spend(const detail::RowEngine& engine);
  /// Likewise for RowSinks::row, which has had `rows` before this one.
  void before_row(std::uint64_t rows, const detail::RowEngine& engine) {
    if (rows % kRowsAtOnce == 0) spend(engine);
  }

  [[nodiscard]] bool is_reached() const noexcept { return reached_.load(std::memory_order::relaxed); }

 private:
  static constexpr std::uint64_t kRowsAtOnce = detail::RowSinks::kRowsUnseen;

  const StopRequest* request_ = StopRequest::heeded();  // By the run's thread. Workers heed none.
  std::atomic<std::uint64_t> rows_{0};                  // Since the signal.
  std::atomic<bool> reached_{false};
};

}  // namespace weir::cli
