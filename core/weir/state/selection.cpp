#include "weir/state/selection.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace weir::detail {
namespace {

constexpr std::size_t kFewEnoughToSort = 16;
constexpr unsigned kMostBits = 8;
constexpr std::size_t kMostBins = std::size_t{1} << kMostBits;

/// A stretch of the pile's sorted order, which is at the front of the pile in any order.
struct Stretch {
  std::uint64_t first;
  std::uint64_t count;
};

/// The first number below `end` for which `holds` is false, or `end`.
std::uint64_t first_not(std::uint64_t end, const auto& holds) {
  std::uint64_t first = 0;
  while (first != end) {
    const std::uint64_t middle = std::midpoint(first, end - 1);
    if (holds(middle)) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

/// Takes the ranks below `end` off the front. There must be some.
std::span<WantedRank> take_below(std::span<WantedRank>& wanted, std::uint64_t end) noexcept {
  const auto rest = std::ranges::find_if(wanted, [&](const WantedRank& one) { return one.rank >= end; });
  WEIR_ASSERT(rest != wanted.begin());
  const std::span<WantedRank> taken(wanted.begin(), rest);
  wanted = {rest, wanted.end()};
  return taken;
}

/// Of equal keys, the pile's rank before the tree's. No key of the pile that is outside a stretch lies
/// between it and a rank that is looked for in it.
struct Selection {
  void select(Stretch stretch, std::span<WantedRank> wanted) const noexcept {
    if (stretch.count <= kFewEnoughToSort) return sort(stretch, wanted);
    SortKey lowest = std::numeric_limits<SortKey>::max();
    SortKey highest = 0;
    pile.for_each(stretch.count, [&](SortKey key) {
      lowest = std::min(lowest, key);
      highest = std::max(highest, key);
    });
    if (lowest == highest) return answer(stretch, wanted, [&](std::uint64_t /*at*/) { return lowest; });
    narrow(stretch, wanted, lowest, highest);
  }

  void narrow(Stretch stretch, std::span<WantedRank> wanted, SortKey lowest, SortKey highest) const noexcept {
    const auto width = [](std::uint64_t word) { return static_cast<unsigned>(std::bit_width(word)); };
    const unsigned bits = std::min({kMostBits, width(stretch.count), width(highest - lowest)});
    const unsigned shift = width(highest - lowest) - bits;
    const auto bin_of = [=](SortKey key) { return (key - lowest) >> shift; };
    const std::size_t bins = bin_of(highest) + 1;

    std::array<std::uint64_t, kMostBins + 1> starts;
    starts[0] = stretch.first;
    std::fill_n(&starts[1], bins, 0);
    pile.for_each(stretch.count, [=, counts = &starts[1]](SortKey key) { ++counts[bin_of(key)]; });
    std::partial_sum(starts.begin(), starts.begin() + bins + 1, starts.begin());

    const auto rank_after = [&](std::size_t bin) {
      if (bin + 1 == bins) return pile.size() + tree.size();
      return starts[bin + 1] + in_tree_below(lowest + ((bin + 1) << shift));
    };
    std::array<bool, kMostBins> is_wanted{};
    std::uint64_t kept = 0;
    for (std::span<WantedRank> rest = wanted; !rest.empty();) {
      const std::size_t bin = first_not(bins, [&](std::size_t i) { return rank_after(i) <= rest[0].rank; });
      is_wanted[bin] = true;
      kept += starts[bin + 1] - starts[bin];
      take_below(rest, rank_after(bin));
    }
    pile.bring_forward(stretch.count,
                       [=, marks = is_wanted.data()](SortKey key) { return marks[bin_of(key)]; });

    for (std::size_t bin = 0; !wanted.empty(); ++bin) {
      bin = std::find(is_wanted.begin() + bin, is_wanted.end(), true) - is_wanted.begin();
      const Stretch part{starts[bin], starts[bin + 1] - starts[bin]};
      if (part.count != kept) pile.bring_forward(kept, [=](SortKey key) { return bin_of(key) == bin; });
      select(part, take_below(wanted, rank_after(bin)));
    }
  }

  void sort(Stretch stretch, std::span<WantedRank> wanted) const noexcept {
    std::array<SortKey, kFewEnoughToSort> keys;
    auto* end = keys.begin();
    pile.for_each(stretch.count, [&](SortKey key) {
      auto* place = end++;
      for (; place != keys.begin() && key < place[-1]; --place) *place = place[-1];
      *place = key;
    });
    answer(stretch, wanted, [&](std::uint64_t at) { return keys[at]; });
  }

  /// `key_at` gives the keys of the stretch in order.
  void answer(Stretch stretch, std::span<WantedRank> wanted, const auto& key_at) const noexcept {
    const auto rank_at = [&](std::uint64_t at) { return stretch.first + at + in_tree_below(key_at(at)); };
    for (const WantedRank& one : wanted) {
      const std::uint64_t at =
          tree.size() == 0 ? one.rank - stretch.first
                           : first_not(stretch.count, [&](std::uint64_t i) { return rank_at(i) < one.rank; });
      const bool is_piled = at != stretch.count && rank_at(at) == one.rank;
      *one.answer = is_piled ? key_at(at) : tree.at(one.rank - stretch.first - at);
    }
  }

  [[nodiscard]] std::uint64_t in_tree_below(SortKey key) const noexcept {
    return tree.size() == 0 ? 0 : tree.count_below(key);
  }

  Pile& pile;
  const RankTree& tree;
};

}  // namespace

void select_ranks(Pile& pile, const RankTree& tree, std::span<WantedRank> wanted) noexcept {
  std::ranges::sort(wanted, {}, &WantedRank::rank);
  WEIR_ASSERT(!wanted.empty() && wanted.back().rank < pile.size() + tree.size());
  Selection{pile, tree}.select({0, pile.size()}, wanted);
}

}  // namespace weir::detail
