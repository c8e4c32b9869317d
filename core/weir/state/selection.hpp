// Finds the keys of given ranks without sorting. A round counts the keys by their leading bits, and goes
// on with only those that share a wanted key's. It has no pivots, so no order of the keys is a bad one:
// each round settles four bits or more, and takes linear time for all the ranks together.
#pragma once

#include <span>

#include "weir/state/pile.hpp"
#include "weir/state/rank_tree.hpp"

namespace weir::detail {

struct WantedRank {
  std::uint64_t rank;
  SortKey* answer;
};

/// Ranks count the keys of the pile and the tree together. Reorders the pile and `wanted`.
void select_ranks(Pile& pile, const RankTree& tree, std::span<WantedRank> wanted) noexcept;

}  // namespace weir::detail
