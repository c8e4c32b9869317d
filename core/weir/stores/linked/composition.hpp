// Several windows acting as one.
#pragma once

#include <memory>
#include <vector>

#include "weir/stores/linked/holder.hpp"

namespace weir::detail {

using Members = std::vector<std::unique_ptr<Member>>;

/// Holds what every member holds. At most one member may be a batch window or firsttime.
std::unique_ptr<Holder> make_intersection(LinkedContext& context, Members members);

/// Holds what any member holds.
std::unique_ptr<Holder> make_union(LinkedContext& context, Members members);

}  // namespace weir::detail
