// Percentiles of values that are rounded to seven significant bits, and so are at most 1/128 out.
#pragma once

#include <bit>
#include <span>

#include "weir/aggregates/kernel.hpp"
#include "weir/state/sketch.hpp"

namespace weir::detail {

/// A bin is a value's exponent and the first bits of its mantissa, which is a logarithm for the price of a
/// shift. Bins below zero are those of negative values.
struct ApproxPercentile {
  using State = Sketch;
  using Item = Sketch::Bin;
  static constexpr std::size_t kBytesPerValue = Sketch::kBytesPerValue;

  WEIR_INLINE static Item lift(double value) noexcept {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const Item size = round(bits & ~kSign);
    if (size <= kBinsToDouble || size >= kInfinity - kScaledBins) [[unlikely]] {
      return lift_extreme(value);
    }
    const auto sign = static_cast<Item>(static_cast<std::int64_t>(bits) >> 63);
    return ((size + kScaledBins) ^ sign) - sign;
  }

  WEIR_INLINE static void add(State& sketch, Item bin, Arena& arena) { sketch.add(bin, arena); }
  WEIR_INLINE static void remove(State& sketch, Item bin, Arena& arena) { sketch.remove(bin, arena); }
  static void merge_in(State& sketch, const State& other, Arena& arena) { sketch.add_all(other, arena); }
  static void unmerge(State& sketch, const State& other, Arena& arena) { sketch.remove_all(other, arena); }
  static void clear(State& sketch, Arena& arena) noexcept { sketch.clear(arena); }

  [[nodiscard]] WEIR_INLINE std::optional<double> result(const State& sketch, std::uint64_t /*count*/) const {
    if (sketch.size() == 0) return std::nullopt;
    return read(sketch, fraction, 0);
  }

  /// As Percentile's.
  WEIR_INLINE static void results(const State& sketch, std::span<const double> fractions, const auto& put) {
    if (sketch.size() == 0) return;
    for (std::size_t i = 0; i < fractions.size(); ++i) put(i, read(sketch, fractions[i], i));
  }

  double fraction = 0;

 private:
  static constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  static constexpr unsigned kDroppedBits = 46;
  static constexpr Item kBinsToDouble = 64;
  // Subnormal numbers have too few bits, so they are scaled up, and the bins of all others make way.
  static constexpr double kScale = 0x1p64;
  static constexpr Item kScaledBins = 64 * kBinsToDouble;
  static constexpr Item kInfinity = 2047 * kBinsToDouble + kScaledBins;
  static constexpr Item kNotANumber = kInfinity + kBinsToDouble / 2;

  WEIR_INLINE static Item round(std::uint64_t bits) noexcept {
    return static_cast<Item>((bits + (std::uint64_t{1} << (kDroppedBits - 1))) >> kDroppedBits);
  }

  [[gnu::noinline]] static Item lift_extreme(double value) noexcept {
    if (std::isnan(value)) return kNotANumber;
    const double size = std::fabs(value);
    const Item bin = size < 1           ? round(std::bit_cast<std::uint64_t>(size * kScale))
                     : std::isinf(size) ? kInfinity
                                        : kInfinity - 1;  // It must not round up to infinity.
    return value < 0 ? -bin : bin;
  }

  WEIR_INLINE static double read(const State& sketch, double of, std::size_t reader) noexcept {
    const auto last = static_cast<std::int64_t>(sketch.size() - 1);
    const auto rank = static_cast<std::int64_t>(of * static_cast<double>(last));
    const Item bin = sketch.at(static_cast<std::uint64_t>(std::min(rank, last)), reader);
    if (bin >= kScaledBins + kBinsToDouble) [[likely]] {
      return unpack(bin - kScaledBins);
    }
    const Item size = std::abs(bin);
    return std::copysign(
        size >= kScaledBins + kBinsToDouble ? unpack(size - kScaledBins) : unpack(size) / kScale, bin);
  }
  static double unpack(Item size) noexcept {
    return std::bit_cast<double>(static_cast<std::uint64_t>(size) << kDroppedBits);
  }
};

}  // namespace weir::detail
