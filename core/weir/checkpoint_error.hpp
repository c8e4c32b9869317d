#pragma once

#include <stdexcept>

namespace weir {

/// State that cannot be saved, or a checkpoint that cannot be written, read or resumed from.
class CheckpointError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weir
