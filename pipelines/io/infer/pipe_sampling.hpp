#pragma once

#include <chrono>
#include <optional>

#include "io/bytes/limits.hpp"
#include "io/infer/survey.hpp"

namespace weir::detail {

/// Decides how far the sample of a pipe goes. It is what has arrived, with three exceptions.
class PipeSampling {
 public:
  /// How long to wait for more, or nothing if the sample is done.
  std::optional<Deadline> patience(const Survey& survey, std::size_t sampled) {
    if (sampled >= kMaxRecordBytes) return std::nullopt;
    // Rows with no time are bad, so waiting for one that has it holds up no result.
    if (survey.records() == 0 || (survey.lacks_time() && survey.records() < kRowsWithoutTime))
      return kForever;
    if (!survey.lacks_any()) return sampled < kSampleBytes ? std::optional(kNoWait) : std::nullopt;
    // A misspelt key should be an error whether or not `cat` has closed the pipe by now.
    if (!grace_ends_) grace_ends_ = std::chrono::steady_clock::now() + kGrace;
    return grace_ends_;
  }

 private:
  static constexpr std::uint64_t kRowsWithoutTime = 100;
  static constexpr std::chrono::milliseconds kGrace{50};

  std::optional<Deadline> grace_ends_;
};

}  // namespace weir::detail
