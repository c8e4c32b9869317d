// Spells out what a select abbreviates, once the columns that it reads are known.
#pragma once

#include "query/plan/relation.hpp"

namespace weir::detail {

/// Puts in the items that aliases, GROUP BY 1 and GROUP BY ALL stand for. If `in_full`, it also puts in the
/// columns of each star, names the item `t.x` just `x`, and gives each name of a column its place.
/// Throws QueryError.
Statement expanded(Statement statement, const Relation& from, bool in_full);

/// For names that have been given their places.
[[nodiscard]] bool same_syntax(const Syntax& a, const Syntax& b);

/// A name for the column at that place.
[[nodiscard]] Syntax column_at(std::size_t column, const Excerpt& place);

/// Whether `holds` is true of any node.
[[nodiscard]] bool has_part(const Syntax& syntax, const auto& holds) {
  bool found = false;
  syntax.walk([&](const Syntax& part) { found = found || holds(part); });
  return found;
}

/// Likewise, of any in the clauses.
[[nodiscard]] bool has_part(const Statement& statement, const auto& holds) {
  bool found = false;
  Statement::for_each_clause(statement,
                             [&](const Syntax& clause) { found = found || has_part(clause, holds); });
  return found;
}

[[nodiscard]] inline bool has_over(const Syntax& node) noexcept { return !node.over.empty(); }

}  // namespace weir::detail
