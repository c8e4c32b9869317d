// Counts of latencies, in buckets that widen with the value as HdrHistogram's do.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace weir::cli {

/// Holds any 64-bit value: exactly below 2048, and otherwise to one part in 1024. Only the constructor
/// allocates.
class Histogram {
  static constexpr unsigned kExactBits = 11;

 public:
  static constexpr std::size_t kSubBuckets = std::size_t{1} << kExactBits;
  static constexpr std::size_t kBuckets = 64 - kExactBits + 1;

  /// A point of the cumulative distribution: `count` samples are at most `value`.
  struct Point {
    std::uint64_t value = 0;
    std::uint64_t count = 0;
  };

  void record(std::uint64_t value) noexcept {
    ++counts_[index_of(value)];
    ++count_;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    sum_ += static_cast<double>(value);
    squares_ += static_cast<double>(value) * static_cast<double>(value);
  }

  void add(const Histogram& other) noexcept {
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
    count_ += other.count_;
    min_ = std::min(min_, other.min_);
    max_ = std::max(max_, other.max_);
    sum_ += other.sum_;
    squares_ += other.squares_;
  }

  /// The first point that covers `fraction` of the samples. Its value is the top of a bucket, so it
  /// never flatters.
  [[nodiscard]] Point point_at(double fraction) const noexcept {
    // 0.07 * 100 is a hair over 7, and must not become the eighth sample.
    const double rank = std::ceil(std::nextafter(fraction, 0.0) * static_cast<double>(count_));
    const std::uint64_t wanted = std::max<std::uint64_t>(static_cast<std::uint64_t>(rank), 1);
    std::uint64_t seen = 0;
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      seen += counts_[i];
      if (seen >= wanted) return {std::min(top_of(i), max_), seen};
    }
    return {max_, count_};
  }
  [[nodiscard]] std::uint64_t at(double fraction) const noexcept { return point_at(fraction).value; }

  /// Whether any sample ranks above `fraction`. If none does, that percentile is merely the maximum.
  [[nodiscard]] bool resolves(double fraction) const noexcept {
    return std::nextafter(fraction, 0.0) * static_cast<double>(count_) <= static_cast<double>(count_) - 1;
  }

  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }
  [[nodiscard]] std::uint64_t min() const noexcept { return std::min(min_, max_); }
  [[nodiscard]] std::uint64_t max() const noexcept { return max_; }
  [[nodiscard]] double mean() const noexcept { return per_sample(sum_); }
  [[nodiscard]] double deviation() const noexcept {
    return std::sqrt(std::max(0.0, per_sample(squares_) - mean() * mean()));
  }

 private:
  static constexpr std::size_t kPerDoubling = kSubBuckets / 2;

  static std::size_t index_of(std::uint64_t value) noexcept {
    const auto dropped_bits = static_cast<std::size_t>(std::bit_width(value >> kExactBits));
    return dropped_bits * kPerDoubling + (value >> dropped_bits);
  }

  static std::uint64_t top_of(std::size_t index) noexcept {
    const std::size_t dropped_bits = index < kSubBuckets ? 0 : index / kPerDoubling - 1;
    return ((index - dropped_bits * kPerDoubling + 1) << dropped_bits) - 1;
  }

  [[nodiscard]] double per_sample(double total) const noexcept {
    return count_ == 0 ? 0 : total / static_cast<double>(count_);
  }

  std::vector<std::uint64_t> counts_ = std::vector<std::uint64_t>((kBuckets + 1) * kPerDoubling);
  std::uint64_t count_ = 0;
  std::uint64_t min_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t max_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace weir::cli
