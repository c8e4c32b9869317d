// From the text of a query to a plan: the planner's whole interface.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/column_uses.hpp"
#include "rows/layout.hpp"
#include "rows/unnest.hpp"
#include "weir/query/error.hpp"

namespace weir::detail {

/// What a query says about its input, known before the input is opened.
struct QueryOutline {
  std::optional<std::string> descriptor;   ///< The time column of a window function.
  std::optional<std::string> time_of_day;  ///< The DESCRIPTOR's second column, if that has only the date.
  /// A column in the timestamp of ext_timed and its kin, or else one that a function takes as a time.
  std::optional<std::string> timestamp_hint;
  bool hint_is_cast = false;         ///< The query converts it itself, so text should stay text.
  std::vector<std::string> columns;  ///< Every name used as a column, as it was spelled.
  std::vector<std::string> amounts;  ///< Those of them that are calculated with, or sorted by.
  std::vector<std::string> texts;    ///< Those that are given to a function on text.
  ColumnUses uses;
  std::vector<Unnesting> unnestings;  ///< Each way in which it reads the input, if any of them has UNNEST.
  /// A column that a bucket, OVER or a join uses as time. It is the clock, unless the user names another.
  std::optional<std::string> used_as_time;
  std::vector<std::string> streams;  ///< The names of the inputs that it reads, as they were spelled.
  bool needs_clock = false;
  bool can_be_late = false;  ///< Something in it waits out the lateness.
  bool selects_all = false;
  bool expects_order = false;        ///< It has a data window of time, which takes rows as they come.
  std::optional<Time> eager_period;  ///< The shortest of a window that has START_EAGER.
};

/// Which input an outline is of. Names match whatever their letter case.
struct InputChoice {
  std::string name{};                  ///< If empty, the one that is meant by any name but those below.
  std::vector<std::string> streams{};  ///< All that have a name.
  std::vector<std::string> lookups{};
};

/// `streams`, `needs_clock` and `can_be_late` are of the whole query. Throws QueryError for bad syntax.
QueryOutline outline_query(std::string_view text, const InputChoice& input = {});

struct QueryInput {
  std::vector<Column> columns;
  NamedInputs inputs{};
  /// Whether rows carry a time, read from `time_column` or else from the system clock.
  bool has_clock = false;
  std::optional<std::size_t> time_column;
  /// Nanoseconds in one unit of a numeric time. When unknown, a query that needs it is refused.
  std::optional<Time> time_unit;
  Time lateness = 0;
  /// A row whose text column `op_column` is "remove" retracts the held event with the same id.
  std::optional<std::size_t> id_column;
  std::optional<std::size_t> op_column;
  /// Columns to read even if the query does not use them; late rows show them.
  std::vector<std::size_t> carried;
  /// Keep events, so that `RowEngine::snapshot` can show them.
  bool snapshots = false;
  bool sink_on_workers = false;
  /// That of the times in the query's text which name none. It is known to be a zone; UTC if empty.
  std::string time_zone{};
  bool joins_dates_and_times = false;  ///< The reader heeds `QueryOutline::time_of_day`.
};

struct Program;

struct CompiledQuery {
  InputLayout input;
  std::vector<OutputColumn> output;
  std::vector<OutputColumn> held;  ///< The columns of a snapshot.
  std::string window_name;         ///< Such as "length_batch(3)", for reports.
  std::string explanation;         ///< Lines that say how it will run.
  std::vector<std::string> hints;  ///< One line each, about what may surprise the author.
  bool splits_by_key = false;
  bool may_end_input = false;  ///< By a LIMIT.
  std::shared_ptr<const Program> program;
};

/// Throws QueryError.
CompiledQuery compile_query(std::string_view text, const QueryInput& input);

}  // namespace weir::detail
