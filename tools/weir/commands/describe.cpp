#include <algorithm>
#include <utility>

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
Survey survey_with_best_clock(PlannedInput input, const InputPlan& plan) {
  const auto survey = [&](bool guesses) {
    InputPlan alone{{input}, plan.pipes};
    alone.inputs.front().is_lookup = false;
    return Survey(open_input(
        input.arguments, std::move(alone),
        {.scan_whole = true, .guess_time_column = guesses, .is_among_others = plan.inputs.size() > 1}));
  };
  Survey guessed = survey(!input.is_lookup);
  if (input.arguments.find("time") || !guessed.is_worth_another_clock()) return guessed;
  Survey unclocked = survey(false);
  const auto column = unclocked.fullest_time_column();
  if (!column || caught_signal() != 0) return unclocked;
  input.arguments.options["time"] = *column;
  return survey(false);
}

int describe(const Arguments& arguments) {
  refuse_overwrites(arguments);
  catch_stop_signals();
  InputPlan plan = plan_inputs(arguments, {});
  plan.order.reset();
  int status = 0;
  for (PlannedInput& input : plan.inputs) {
    input.arguments.options.erase("idle");  // Nothing is merged here.
    const bool is_first = &input == &plan.inputs.front();
    status = std::max(status, survey_with_best_clock(input, plan).report(input.is_lookup, is_first));
    if (caught_signal() != 0) break;
  }
  return status;
}

}  // namespace

Command describe_command() {
  return {"describe",      "show an input's format, columns, types and span of time",
          QueryUse::none,  {kInputOptions, kTimeOptions, kNamedInputOptions, kKafkaInputOptions},
          kDescribeFooter, describe};
}

}  // namespace weir::cli
