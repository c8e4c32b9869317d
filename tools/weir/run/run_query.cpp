#include "run/run_query.hpp"

#include <unistd.h>

#include "input/follow.hpp"
#include "io/arrow/part.hpp"
#include "io/bytes/ascii.hpp"
#include "paths.hpp"
#include "run/run.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

Arguments with_format_of_name(Arguments arguments) {
  if (writes_to_topic(arguments)) return arguments;
  const std::string name = lowered(arguments.find("output").value_or(""));
  if (name.ends_with(".parquet")) arguments.options.emplace("format", "parquet");
  if (name.ends_with(".arrow") || name.ends_with(".arrows")) arguments.options.emplace("format", "arrow");
  return arguments;
}

/// Before any file is touched.
void prepare_arrow_output(const Arguments& arguments, InputNeeds& needs) {
  if (arguments.has("group"))
    throw OptionError("--group adds to its output, so it cannot write Parquet or Arrow");
  const std::string output = arguments.find("output").value_or("-");
  if (output == "-" && ::isatty(STDOUT_FILENO) == 1)
    throw OptionError("this --format is binary, and standard output is a terminal: add --output FILE");
  for (const std::string_view option : kOptionsThatWrite) {
    if (output == "-" && option != "output" && arguments.find(option) == "-")
      throw OptionError("--" + std::string(option) + " - would mix text with rows that are binary");
  }
  static_cast<void>(arrow_part("this format of output"));
  needs.scan_whole |= !names_file(output);  // Its schema goes out first, and cannot be taken back.
}

}  // namespace

int run_query(const Arguments& given, const std::string& query, Collector* collector) {
  const Arguments arguments = with_format_of_name(given);
  InputNeeds needs = needs_of(query);
  // Starting again would repeat the waiting of a paced run, and a topic cannot give rows back.
  needs.scan_whole = arguments.has("speed") || writes_to_topic(arguments);
  needs.records = arguments.find("record").has_value();
  refuse_overwrites(arguments, "record");
  const Settings settings(arguments);
  if (settings.has_arrow_output()) prepare_arrow_output(arguments, needs);
  if (arguments.has("group")) return run_in_group(arguments, needs);

  if (settings.follow) needs.prepare_file = follow_from_top(arguments);
  const auto state = settings.state ? std::make_unique<State>(arguments, needs) : nullptr;
  std::optional<RunFiles> files;
  std::unique_ptr<Run> run;
  const auto start = [&](SavedRun* saved) {
    run = std::make_unique<Run>(bind_query(state ? state->arguments() : arguments, query, needs), files,
                                state.get(), saved, collector);
  };
  state ? state->open(start) : start(nullptr);
  while (const std::optional<Misfit> misfit = run->feed()) {
    if (misfit->wider) {
      // Where two types were too narrow there may be many, and one scan finds them all.
      needs.scan_whole |= !needs.widened.empty();
      needs.widened.push_back(*misfit->wider);
    }
    try {
      run->prepare_to_start_again();
      start(nullptr);
    } catch (...) {
      run->fail_to_start_again();
      break;
    }
  }
  return run->finish();
}

}  // namespace weir::cli
