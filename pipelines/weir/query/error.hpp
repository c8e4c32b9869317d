#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace weir {

/// A query that cannot be run. `what()` gives the cause, then the line with a caret under the place.
class QueryError : public std::invalid_argument {
 public:
  QueryError(const std::string& message, std::size_t offset)
      : std::invalid_argument(message), offset_(offset) {}

  /// The place, in bytes from the start of the query.
  [[nodiscard]] std::size_t offset() const noexcept { return offset_; }

 private:
  std::size_t offset_;
};

}  // namespace weir
