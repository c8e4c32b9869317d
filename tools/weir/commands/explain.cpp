#include <unistd.h>

#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "run/bound_query.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view kExplainFooter =
    R"help(It takes the options of 'weir run', and reads only enough to learn the columns and their types.

Examples:
  weir explain "select sym, count(*) from T#groupwin(sym)#length_batch(3) group by sym" calls.csv
  weir explain bars.sql --schema 'ts timestamp, sym string, px double, qty long')help";

/// Whether the plan can be made without looking at any input.
bool schema_suffices(const Settings& settings, const QueryOutline& outline) {
  const std::vector<Column>& schema = settings.source.schema;
  const auto is_declared = [&](const std::string& name) { return find_column(schema, name).has_value(); };
  return !schema.empty() && std::ranges::all_of(outline.columns, is_declared);
}

int explain(const Arguments& given) {
  const std::string query = load_query(*given.query);
  const InputNeeds needs = needs_of(query);
  Arguments arguments = given;
  // An input that has only a schema is an empty one.
  for (const std::string& name : given.files.empty() ? names_with_no_file(given) : std::vector<std::string>{})
    arguments.repeated.emplace_back("input", name + "=/dev/null");
  if (arguments.files.empty() && !arguments.has("input")) {
    const Settings settings(arguments);
    const bool is_terminal = ::isatty(STDIN_FILENO) == 1;
    if (is_terminal && settings.source.schema.empty()) {
      throw OptionError(
          "explain needs the input's columns: name a FILE, or give them as in --schema 'ts long, sym string, "
          "px double'");
    }
    if (is_terminal || schema_suffices(settings, needs.query)) arguments.files = {"/dev/null"};
  }
  std::string explanation = bind_query(arguments, query, needs).query.explanation;
  if (!explanation.ends_with('\n')) explanation += '\n';
  return print(printable_lines(explanation));
}

}  // namespace

Command explain_command() {
  return {"explain",          "show how a query would run, without running it",
          QueryUse::required, run_options(),
          kExplainFooter,     explain};
}

}  // namespace weir::cli
