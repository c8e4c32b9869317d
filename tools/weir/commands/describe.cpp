#include "command.hpp"
#include "input/survey.hpp"
#include "paths.hpp"
#include "signals.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view kDescribeFooter =
    R"help(It reads the whole input, and shows the format, the columns and their types, the span of time, and the
--lateness that would lose no row. Without --time, the clock is a column that surely holds times.

Example:
  weir describe trades.csv.gz)help";

/// A guess at the clock can land on a column that few rows have, such as one of a file's opening record.
Survey survey_with_best_clock(Arguments arguments) {
  Survey guessed(open_input(arguments, {.scan_whole = true, .guess_time_column = true}));
  if (arguments.find("time") || !guessed.is_worth_another_clock()) return guessed;
  Survey unclocked(open_input(arguments, {.scan_whole = true}));
  const auto column = unclocked.fullest_time_column();
  if (!column || caught_signal() != 0) return unclocked;
  arguments.options["time"] = *column;
  return Survey(open_input(arguments, {.scan_whole = true}));
}

int describe(const Arguments& arguments) {
  refuse_overwrites(arguments);
  catch_stop_signals();
  return survey_with_best_clock(arguments).report();
}

}  // namespace

Command describe_command() {
  return {"describe",      "show an input's format, columns, types and span of time",
          QueryUse::none,  {kInputOptions, kTimeOptions},
          kDescribeFooter, describe};
}

}  // namespace weir::cli
