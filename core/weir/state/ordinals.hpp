// A checkpoint names an entry of a key table by its place among those that were saved.
#pragma once

#include <vector>

#include "weir/base/codec.hpp"
#include "weir/state/slots.hpp"

namespace weir::detail {

/// From an entry's index to its place.
class Ordinals {
 public:
  /// Each free entry starts with the index of the next.
  Ordinals(const Block& entries, Index used, Index first_free);
  ~Ordinals();

  /// No index is this high.
  [[nodiscard]] Index end() const noexcept { return end_; }
  /// kNoIndex for an entry that is free.
  Index operator[](Index index) const noexcept { return places_.empty() ? index : places_[index]; }

 private:
  Index end_;
  std::vector<Index> places_;  // Empty if no entry is free.
};

/// From a saved entry's place to its index now, or kNoIndex if another worker has it.
struct Placements {
  [[nodiscard]] Index read(Loader& loader) const {
    const auto place = loader.get<std::size_t>();
    Loader::require(place < indices.size());
    return indices[place];
  }

  std::vector<Index> indices;
};

}  // namespace weir::detail
