#include "weir/stores/linked/node_list.hpp"

#include <algorithm>

#include "weir/stores/linked/holder.hpp"

namespace weir::detail {
namespace {

std::uint64_t arrival_of(const Node* node) noexcept { return node->arrived.arrival; }

}  // namespace

void sort_and_drop_repeats(std::vector<Node*>& nodes) {
  if (!std::ranges::is_sorted(nodes, {}, arrival_of)) std::ranges::sort(nodes, {}, arrival_of);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

Node* LoadedNodes::read(Loader& loader) const {
  const auto arrival = loader.get<std::uint64_t>();
  const auto found = std::ranges::lower_bound(nodes, arrival, {}, arrival_of);
  const bool is_here = found != nodes.end() && arrival_of(*found) == arrival;
  Loader::require(is_here || is_split);
  return is_here ? *found : nullptr;
}

}  // namespace weir::detail
