// The columns that a join names without saying which of its inputs has them. An outline leaves those out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir::cli {

struct BareName {
  std::string column;
  std::vector<std::string> streams;  ///< Those that may have it, as the query spells them.
};

/// Throws QueryError for bad syntax.
std::vector<BareName> bare_names(std::string_view query, const std::vector<std::string>& lookups);

}  // namespace weir::cli
