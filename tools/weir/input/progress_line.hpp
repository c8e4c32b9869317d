// How far a long run has got, on a terminal.
#pragma once

#include <chrono>
#include <cstdint>

#include "io/bytes/byte_stream.hpp"

namespace weir::cli {

class ProgressLine {
 public:
  using Clock = std::chrono::steady_clock;

  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  [[nodiscard]] bool is_due(Clock::time_point now) const noexcept { return now >= next_; }
  void show(Clock::time_point now, std::uint64_t rows, detail::Progress progress);

 private:
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_;
};

}  // namespace weir::cli
