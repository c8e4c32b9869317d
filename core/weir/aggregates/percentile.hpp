// Exact percentiles, with linear interpolation between the two nearest ranks.
#pragma once

#include <span>

#include "weir/aggregates/kernel.hpp"
#include "weir/base/hash.hpp"
#include "weir/state/ranked_bag.hpp"

namespace weir::detail {

struct Percentile {
  using State = RankedBag;
  using Item = SortKey;
  static constexpr std::size_t kBytesPerValue = RankedBag::kBytesPerKey;

  /// Negative numbers have all their bits turned, and others their sign. NaN comes out above infinity.
  WEIR_INLINE static Item lift(double value) noexcept {
    const auto bits = std::bit_cast<std::int64_t>(canonical(value));
    return static_cast<SortKey>(bits) ^ (static_cast<SortKey>(bits >> 63) | kSign);
  }

  WEIR_INLINE static void gather(State& bag, double value, Arena& arena) { bag.gather(lift(value), arena); }
  static void add(State& bag, Item item, Arena& arena) { bag.add(item, arena); }
  static void remove(State& bag, Item item, Arena& arena) { bag.remove(item, 1, arena); }
  static void merge_in(State& bag, const State& other, Arena& arena) { bag.add_all(other, arena); }
  static void unmerge(State& bag, const State& other, Arena& arena) { bag.remove_all(other, arena); }
  static void clear(State& bag, Arena& arena) noexcept { bag.clear(arena); }

  [[nodiscard]] std::optional<double> result(const State& bag, std::uint64_t /*count*/) const {
    std::optional<double> only;
    results(bag, {&fraction, 1}, [&](std::size_t /*which*/, double value) { only = value; });
    return only;
  }

  /// Many percentiles of one bag, for little more than the price of one. Calls `put(index, percentile)`
  /// for each fraction, unless the bag is empty.
  WEIR_INLINE static void results(const State& bag, std::span<const double> fractions, const auto& put) {
    const auto last = static_cast<std::int64_t>(bag.size()) - 1;
    if (last < 0) return;
    for (std::size_t first = 0; first < fractions.size(); first += RankedBag::kMostRanks) {
      const std::size_t count = std::min(RankedBag::kMostRanks, fractions.size() - first);
      std::array<std::uint64_t, RankedBag::kMostRanks> ranks;
      std::array<double, RankedBag::kMostRanks> shares;
      std::array<std::array<SortKey, 2>, RankedBag::kMostRanks> keys;
      for (std::size_t i = 0; i < count; ++i) {
        const double place = rounded(fractions[first + i] * static_cast<double>(last));
        const auto rank = static_cast<std::int64_t>(place);
        ranks[i] = static_cast<std::uint64_t>(rank);
        shares[i] = place - static_cast<double>(rank);
      }
      bag.read({ranks.data(), count}, keys.data());
      for (std::size_t i = 0; i < count; ++i)
        put(first + i, between(value_of(keys[i][0]), value_of(keys[i][1]), shares[i]));
    }
  }

  double fraction = 0;

 private:
  static constexpr SortKey kSign = SortKey{1} << 63U;

  static double value_of(SortKey key) noexcept {
    return std::bit_cast<double>((key & kSign) != 0 ? key ^ kSign : ~key);
  }
  static double between(double low, double high, double share) noexcept {
    if (share == 0) return low;
    return std::isfinite(high - low) ? low + rounded((high - low) * share)
                                     : rounded(low * (1 - share)) + rounded(high * share);
  }
};

}  // namespace weir::detail
