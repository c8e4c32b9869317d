// A query compiled for the columns of a source, under the rules that its user chose.
#pragma once

#include <optional>
#include <string_view>

#include "io/table/source.hpp"
#include "query/compile.hpp"

namespace weir::detail {

struct StreamRules {
  Time lateness = 0;
  /// As in QueryInput, like the next three.
  std::optional<std::size_t> id_column{};
  std::optional<std::size_t> op_column{};
  bool snapshots = false;
  bool sink_on_workers = false;
  bool carries_all = false;            ///< Every column is read, whether the query uses it or not.
  std::vector<std::size_t> carried{};  ///< Or else, these are.
  bool lists_late_rows = false;
  bool skips_bad_rows = false;
  std::string time_zone{};  ///< As in QueryInput, like the next.
  bool joins_dates_and_times = false;
};

struct Binding {
  StreamRules rules;
  CompiledQuery query{};
  /// `query.input`, less the column of the ticket. This is what a source fills.
  InputLayout layout{};
  /// Only window functions can find a row late.
  bool can_be_late = false;
  /// If late rows are listed, a slot that the engine carries along, by which one is known again.
  Slot ticket = kNoSlot;
};

/// The column that the query takes its times from.
inline const std::optional<std::string>& clock_of(const QueryOutline& query) {
  return query.descriptor ? query.descriptor : query.used_as_time;
}

/// Has the source look for the query's columns and unnest its arrays. The schema and the time column that
/// `options` has may call an element by its alias.
void ask_for_columns(const QueryOutline& query, SourceOptions& options);

/// For the outline of the first stream among `inputs`.
InputChoice choice_among(const std::vector<NamedInput>& inputs);

/// Throws QueryError.
Binding compile_for(const SourceInfo& info, std::string_view text, const StreamRules& rules);

/// Settles the source on types that suit the query, and binds it. Throws QueryError.
Binding bind_source(Source& source, std::string_view text, const StreamRules& rules);

/// Throws std::invalid_argument for a lateness that the query would ignore.
void check_lateness(const QueryOutline& outline, Time lateness);

}  // namespace weir::detail
