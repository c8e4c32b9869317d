// Reads an input to its end, minding signals, the progress line, and output that must not be kept waiting.
#pragma once

#include <cstdint>
#include <functional>

#include "input/input.hpp"
#include "input/progress_line.hpp"

namespace weir::cli {

class Reading {
 public:
  /// On a live input, `catch_up` is called before each wait, and several times a second in any case.
  explicit Reading(
      const Input& input, std::function<void()> catch_up = [] {});

  /// Any step but `idle`.
  Batch next();

 private:
  Batch read_live();

  Source& source_;
  bool live_;
  bool is_reordered_;
  bool shows_progress_;
  std::function<void()> catch_up_;
  ProgressLine progress_;
  std::uint64_t rows_ = 0;
  Deadline next_catch_up_ = kNoWait;
};

}  // namespace weir::cli
