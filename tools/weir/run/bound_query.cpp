#include "run/bound_query.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <numeric>
#include <system_error>
#include <utility>

#include "console.hpp"

namespace weir::cli {
namespace {

using namespace std::string_literals;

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

  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

QueryInput query_input(const BoundQuery& bound, const QueryOutline& outline,
                       const std::vector<Column>& columns) {
  const Input& input = bound.input;
  const SourceInfo& info = input.source->info();
  QueryInput query;
  query.columns = columns;
  query.has_clock = info.has_clock;
  query.time_column = info.time_column;
  query.time_unit = info.time_unit;
  // Times that are not numbers count in nanoseconds, but that is no reason to think the same of a number.
  const auto hint = outline.timestamp_hint ? find_column(columns, *outline.timestamp_hint) : std::nullopt;
  const bool hint_is_number = hint && columns[*hint].type != Type::timestamp;
  const bool clock_is_number = info.time_column && columns[*info.time_column].type != Type::timestamp;
  if (!query.time_unit && !clock_is_number && !hint_is_number) query.time_unit = 1;

  query.lateness = input.settings.lateness.value_or(0);
  if (input.settings.id) {
    query.id_column = input.column(*input.settings.id, "--id");
    query.op_column = input.column(kOpColumn, "--id");
  }
  query.snapshots = input.arguments.find("held").has_value();
  if (input.arguments.find("record") && !info.spelling) {
    query.carried.resize(columns.size());
    std::iota(query.carried.begin(), query.carried.end(), 0);
  }
  if (bound.can_be_late && input.arguments.find("rejects")) {
    query.carried.push_back(columns.size());
    query.columns.push_back({"\0ticket"s, Type::integer, false});
  }
  return query;
}

void show_hints(const BoundQuery& bound) {
  const Input& input = bound.input;
  input.show_notes();
  for (const std::string& hint : bound.query.hints) console::note(hint);
  if (!input.settings.id && find_column(input.source->info().columns, kOpColumn)) {
    console::note("the input has an _op column, but without --id COL a 'remove' is an event like any other");
  }
}

}  // namespace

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
  BoundQuery bound{open_input(arguments, needs)};
  bound.can_be_late = needs.query.descriptor.has_value();
  Source& source = *bound.input.source;
  if (needs.query.needs_clock && !needs.query.descriptor) bound.input.require_clock("this query");

  source.settle([&](const std::vector<Column>& columns) {
    try {
      compile_query(text, query_input(bound, needs.query, columns));
      return true;
    } catch (const QueryError&) {
      return false;
    }
  });
  const SourceInfo& info = source.info();
  bound.query = compile_query(text, query_input(bound, needs.query, info.columns));

  if (const auto until = arguments.find("until")) {
    bound.input.require_clock("--until");
    TimeOptions options = bound.input.settings.source.time;
    options.unit = info.time_unit;
    bound.until = parse_time(*until, options, "--until");
  }

  bound.layout = bound.query.input;
  if (bound.layout.columns.size() > info.columns.size()) {
    bound.ticket = bound.layout.columns.back();
    bound.layout.columns.pop_back();
  }
  source.bind(bound.layout);
  show_hints(bound);
  return bound;
}

}  // namespace weir::cli
