// Keeps two processes from using one checkpoint.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "io/bytes/descriptor.hpp"

namespace weir::cli {

/// Held until it is destroyed, or its process dies in any way.
class StateLock {
 public:
  /// Creates the directory and the file `name` in it, if need be. Absent if another holds the lock. Throws
  /// CheckpointError.
  static std::optional<StateLock> try_take(const std::string& directory, const std::string& name);

 private:
  explicit StateLock(detail::OwnedDescriptor file) noexcept : file_(std::move(file)) {}

  detail::OwnedDescriptor file_;
};

}  // namespace weir::cli
