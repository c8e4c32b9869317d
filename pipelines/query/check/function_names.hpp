// The names that a query can call.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "query/aggregates/functions.hpp"
#include "query/expression/scalars.hpp"

namespace weir::detail {

inline constexpr std::string_view kNeedOver[] = {"lag", "lead", "row_number", "rank", "dense_rank"};

/// Each of them once.
inline std::vector<std::string> function_names() {
  std::vector<std::string> names{"time_bucket", "date_trunc"};
  for (const auto& function : aggregate_functions()) names.emplace_back(function.name);
  for (const std::string& function : expr::scalar_function_names()) {
    if (std::ranges::count(names, function) == 0) names.push_back(function);
  }
  names.insert(names.end(), {"cast", "try_cast", "extract"});  // The parser reads these itself.
  names.insert(names.end(), std::begin(kNeedOver), std::end(kNeedOver));
  return names;
}

}  // namespace weir::detail
