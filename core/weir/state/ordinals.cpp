#include "weir/state/ordinals.hpp"

namespace weir::detail {

Ordinals::Ordinals(const Block& entries, Index used, Index first_free) : end_(used) {
  if (first_free == kNoIndex) return;
  places_.resize(used);
  for (Index free = first_free; free != kNoIndex; free = load<Index>(entries.at(free)))
    places_[free] = kNoIndex;
  Index next = 0;
  for (Index& place : places_) {
    if (place != kNoIndex) place = next++;
  }
}

Ordinals::~Ordinals() = default;

}  // namespace weir::detail
