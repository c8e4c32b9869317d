#include "input/clock.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "query/parse/diagnostics.hpp"
#include "signals.hpp"
#include "stream/adapter.hpp"
#include "stream/binding.hpp"
#include "stream/reorder.hpp"

namespace weir::cli {
namespace {

/// --time DATE,TIME, unless the query shows that to be the name of one column.
void split_time_option(SourceOptions& options, const QueryOutline& query) {
  const std::string given = options.time_column.value_or("");
  const std::size_t comma = given.find(',');
  const auto is_whole = [&](const std::string& name) { return same_but_for_case(name, given); };
  if (comma == given.npos || std::ranges::any_of(query.columns, is_whole)) return;
  options.time_column = trimmed(std::string_view(given).substr(0, comma));
  options.time_of_day = trimmed(std::string_view(given).substr(comma + 1));
}

}  // namespace

void choose_clock(SourceOptions& options, const Settings& settings, const QueryOutline& query) {
  split_time_option(options, query);
  if (query.time_of_day) {
    if (settings.system_time ||
        (options.time_of_day && !same_but_for_case(*options.time_of_day, *query.time_of_day)))
      throw OptionError("--time and DESCRIPTOR name different clocks; leave out --time");
    options.time_of_day = query.time_of_day;
  }
  const std::optional<std::string>& clock = clock_of(query);
  if (!clock) return;
  if (settings.system_time) {
    std::erase_if(options.named, [&](const std::string& name) { return same_but_for_case(name, *clock); });
  } else if (query.descriptor && options.time_column && !same_but_for_case(*options.time_column, *clock)) {
    throw OptionError("--time " + *options.time_column + " and DESCRIPTOR(" + *clock +
                      ") name different clocks; leave out --time");
  } else if (query.descriptor || !options.time_column) {
    options.time_column = clock;
  }
}

std::unique_ptr<Source> add_system_clock(std::unique_ptr<Source> source, const QueryOutline& query,
                                         bool recorded, Time start) {
  const SourceInfo& info = source->info();
  const std::optional<std::string>& clock = clock_of(query);
  const auto column = clock ? find_column(info.columns, *clock) : std::nullopt;
  if (recorded && (!clock || (column && column == info.time_column))) return source;
  if (column && query.descriptor) {
    throw OptionError(
        "DESCRIPTOR(" + *clock + ") takes the time from a column, and --time system from " +
        "the system clock; leave out --time, or give DESCRIPTOR a new name for the system time");
  }
  if (column) {
    throw OptionError(
        "the query takes the time from the column " + in_quotes(*clock) +
        ", and --time system from the system clock; leave out --time, or use a new name for the " +
        "system time");
  }
  return with_system_clock(std::move(source),
                           {clock, query.needs_clock || clock || query.streams.size() > 1, recorded,
                            query.eager_period ? std::optional(start) : std::nullopt});
}

std::unique_ptr<Source> add_reorder(std::unique_ptr<Source> source, const Settings& settings,
                                    const SourceOptions& options) {
  if (!source->info().has_clock) {
    if (options.time_column) return source;  // It names no column, which the planner reports.
    throw OptionError("--reorder needs a clock: name the column of times with --time COL");
  }
  if (options.keeps_spelling && options.time_column &&
      owner_of(*options.time_column, options.unnestings) != nullptr) {
    throw OptionError("--record keeps whole records, and --reorder would sort their elements apart");
  }
  return with_reorder(std::move(source), {settings.reorder_delay, settings.engine.memory_limit,
                                          settings.lists_rejects, [] { return caught_signal() != 0; }});
}

}  // namespace weir::cli
