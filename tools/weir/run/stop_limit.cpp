#include "run/stop_limit.hpp"

#include <chrono>
#include <stdexcept>

namespace weir::cli {
namespace {

constexpr std::chrono::seconds kGrace{1};
constexpr std::uint64_t kLeastRows = 100'000;
constexpr std::uint64_t kLeastBytesForRow = 8;

std::uint64_t rows_allowed(const Report& report) {
  std::uint64_t rows = kLeastRows;
  for (const WorkerReport& worker : report.workers) rows += worker.bytes / kLeastBytesForRow;
  return rows;
}

}  // namespace

void StopLimit::spend(const detail::RowEngine& engine) {
  const detail::Deadline asked_at = request_ != nullptr ? request_->made_at() : caught_at();
  if (asked_at == detail::kForever) return;
  const std::uint64_t rows = rows_.fetch_add(kRowsAtOnce, std::memory_order::relaxed);
  if (std::chrono::steady_clock::now() - kGrace < asked_at || rows < rows_allowed(engine.report())) return;
  reached_.store(true, std::memory_order::relaxed);
  throw std::runtime_error(
      "the stop was cut short: the windows owed too many rows to wait for, and the later ones are left out");
}

}  // namespace weir::cli
