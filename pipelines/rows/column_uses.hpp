// What a query does with the columns of an input, as far as that bears on how they should be read.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace weir::detail {

struct ColumnUses {
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  std::vector<std::string> keys{};     ///< Grouped, partitioned or joined by.
  std::vector<std::string> ordered{};  ///< Sorted by, or compared for order.
  Pairs differences{};                 ///< One is subtracted from the other. A number has an empty name.
  Pairs compared{};                    ///< A column, and a string in the query that it is compared with.
};

}  // namespace weir::detail
