// The nodes of one key, each once, in order of arrival. A checkpoint names a node by its arrival number.
#pragma once

#include <vector>

#include "weir/base/codec.hpp"

namespace weir::detail {

struct Node;

void sort_and_drop_repeats(std::vector<Node*>& nodes);

struct LoadedNodes {
  /// Null only for one that another worker has.
  [[nodiscard]] Node* read(Loader& loader) const;

  std::vector<Node*> nodes;
  bool is_split = false;
};

}  // namespace weir::detail
