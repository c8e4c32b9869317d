#include "run/bound_query.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "console.hpp"
#include "io/bytes/encoding.hpp"

namespace weir::cli {
namespace {

std::string read_query_file(const std::string& path) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 24U;
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  std::string text;
  std::array<char, 4096> piece{};
  ssize_t size = descriptor < 0 ? -1 : 0;
  while (descriptor >= 0 && text.size() <= kMostBytes &&
         (size = ::read(descriptor, piece.data(), piece.size())) > 0) {
    text.append(piece.data(), static_cast<std::size_t>(size));
  }
  const int error = size < 0 ? errno : size > 0 ? EFBIG : 0;
  if (descriptor >= 0) ::close(descriptor);
  if (error != 0)
    throw OptionError("cannot read the query in " + path + ": " + std::generic_category().message(error));

  return text.starts_with(kUtf8Mark) ? text.substr(kUtf8Mark.size()) : text;
}

StreamRules rules_of(const Input& input) {
  StreamRules rules{
      .lateness = input.settings.lateness.value_or(0),
      .snapshots = input.arguments.find("held").has_value(),
      .carried = input.arguments.find("record") ? input.unspelled_columns() : std::vector<std::size_t>{},
      .lists_late_rows = input.settings.lists_rejects,
      .skips_bad_rows = input.settings.skip_bad_rows,
      .time_zone = input.first_stream().source->info().time_zone,
      .joins_dates_and_times = true};
  if (input.settings.id) {
    rules.id_column = require_column(input.source->info(), *input.settings.id, "--id");
    rules.op_column = require_column(input.source->info(), kOpColumn, "--id");
  }
  return rules;
}

/// A column may be unknown because the header was misread, and then a note says so.
Binding bind_or_show_notes(const Input& input, const std::string& text) {
  try {
    return bind_source(*input.source, text, rules_of(input));
  } catch (const QueryError&) {
    input.show_notes();
    throw;
  }
}

void show_hints(const BoundQuery& bound) {
  const Input& input = bound.input;
  input.show_notes();
  for (const std::string& hint : bound.query.hints) console::note(hint);
  if (const Time lateness = bound.rules.lateness; lateness > 0 && !bound.can_be_late) {
    console::note("--lateness does nothing in this query, which takes rows as they come; --reorder " +
                  duration_text(lateness) + " would sort them first");
  }
  if (!input.settings.id && find_column(input.source->info().columns, kOpColumn)) {
    console::note("the input has an _op column, but without --id COL a 'remove' is an event like any other");
  }
}

}  // namespace

OutputStyle BoundQuery::output_style(OutputFormat usual, bool has_header) const {
  return {.format = input.settings.format.value_or(usual),
          .time = input.time_style(),
          .meta = input.settings.meta,
          .escape_formulas = input.settings.escape_formulas,
          .header = has_header};
}

std::string load_query(const std::string& argument) {
  std::error_code error;
  const bool is_file = std::filesystem::is_regular_file(argument, error);
  const bool is_one_word = argument.find_first_of(" \t\n") == argument.npos;
  if (argument.ends_with(".sql") && (is_file || is_one_word)) return read_query_file(argument);
  if (is_file) {
    throw OptionError("the query comes first, and " + argument +
                      " is not a .sql file; try: weir run 'select * from T' " + argument);
  }
  return argument;
}

BoundQuery bind_query(const Arguments& arguments, const std::string& text, const InputNeeds& needs) {
  Input input = open_input(arguments, needs);
  if (input.query.needs_clock && !clock_of(input.query)) input.require_clock("this query");
  BoundQuery bound{bind_or_show_notes(input, text), std::move(input)};
  if (const auto until = arguments.find("until")) {
    bound.input.require_clock("--until");
    TimeOptions options = bound.input.first_stream().settings.source.time;
    options.unit = bound.input.source->info().time_unit;
    bound.until = parse_time(*until, options, "--until");
  }
  show_hints(bound);
  return bound;
}

}  // namespace weir::cli
