// A column's type as Arrow has it, which says more than weir's own type does.
#pragma once

#include <string>
#include <vector>

namespace weir::detail {

struct ArrowForm {
  std::string format;          ///< Of the values, as Arrow's C interface spells it: "l", "tsu:UTC".
  std::string index_format{};  ///< Of the indices, if the values are in a dictionary.
  /// The dictionary, where it is text and known from the start.
  std::vector<std::string> categories{};
  bool is_ordered = false;

  [[nodiscard]] bool is_dictionary() const noexcept { return !index_format.empty(); }
};

}  // namespace weir::detail
