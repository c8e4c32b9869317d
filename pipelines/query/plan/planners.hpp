// The planner of each kind of step. All throw QueryError. A Statement has been through `expanded`.
#pragma once

#include "query/plan/planning.hpp"

namespace weir::detail {

Relation plan_data_windows(Planning& planning);

/// Of the keys that are buckets or bounds, the one that changes most often. Null if there is none. A call
/// that puts something other than a time in buckets comes last, for the caller to refuse.
[[nodiscard]] const Syntax* bucket_among(const std::vector<Syntax>& keys, const Relation& from);

/// For a statement with a window function, or with such a key.
Relation plan_time_window(Planning& planning);

/// A select that only filters and computes.
Relation plan_map(Draft& draft, const Statement& statement, const Relation& from, bool sql,
                  const std::string& name);

/// A select whose only aggregates are those with OVER.
Relation plan_over(Draft& draft, Statement statement, Relation from, const std::string& name);

/// `left` is all that comes before the join in `statement`, which need not have been expanded.
Relation plan_join(Draft& draft, const Statement& statement, const JoinSyntax& join, const Relation& left,
                   const Relation& right, const std::string& name);

Relation plan_union(Draft& draft, const std::vector<Statement>& selects, std::vector<Relation> branches,
                    const std::string& name);

/// The rows of an input that the query may also unnest, as they are.
Relation records_of(Relation input);
/// Does `select.unnests`, where the first stream is an input.
Relation plan_input_unnests(Draft& draft, const Statement& select, Relation input);
/// For any other rows. `label` qualifies the new columns.
Relation plan_unnests(Draft& draft, std::span<const UnnestSyntax> unnests, Relation rows,
                      const std::string& label);

/// The terms are names whose `column` is set. Hidden fields go no further.
Relation plan_sort(Draft& draft, const std::vector<Syntax>& order, std::optional<std::uint64_t> limit,
                   const Relation& from, const std::string& name);
Relation plan_limit(Draft& draft, std::uint64_t limit, const Relation& from, bool ends_input,
                    const std::string& name);

/// The whole query.
void plan_query(Draft& draft, const Query& query);

}  // namespace weir::detail
