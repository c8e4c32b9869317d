#include "input/input.hpp"

#include <algorithm>
#include <utility>

#include "console.hpp"
#include "io/capture/capture_source.hpp"
#include "query/parse/diagnostics.hpp"
#include "signals.hpp"
#include "stream/adapter.hpp"

namespace weir::cli {
namespace {

/// The options, besides those that decide the events themselves, on which a run's output depends.
constexpr std::string_view kRecordedOptions[] = {"lateness", "id",          "on-stop",         "on-error",
                                                 "format",   "time-output", "escape-formulas", "meta"};

bool same_name(const std::string& left, const std::string& right) {
  const Column column{left};
  return find_column({&column, 1}, right).has_value();
}

SourceOptions source_options(const Settings& settings, const InputNeeds& needs) {
  SourceOptions options = settings.source;
  const QueryOutline& query = needs.query;
  options.named = query.columns;
  if (needs.knows_amounts) options.amounts = query.amounts;
  options.time_hint = query.timestamp_hint;
  if (query.descriptor && settings.system_time) {
    std::erase_if(options.named, [&](const std::string& name) { return same_name(name, *query.descriptor); });
  } else if (query.descriptor) {
    if (options.time_column && !same_name(*options.time_column, *query.descriptor)) {
      throw OptionError("--time " + *options.time_column + " and DESCRIPTOR(" + *query.descriptor +
                        ") name different clocks; leave out --time");
    }
    options.time_column = query.descriptor;
  }
  for (const auto& name : {options.time_column, settings.id}) {
    if (name && std::ranges::count(options.named, *name) == 0) options.named.push_back(*name);
  }
  options.retractions = settings.id.has_value();
  options.widened = needs.widened;
  options.scan_whole = needs.scan_whole || needs.records;
  options.keeps_spelling = needs.records;
  options.query = needs.query_text;
  options.every_column = query.selects_all;
  options.guess_time_column = needs.guess_time_column && !settings.system_time;
  options.interrupt_fd = signal_descriptor();
  // Spinning workers have taken the CPUs that a parser would use.
  if (settings.engine.wait == Wait::spin && settings.engine.workers > 0) options.parse_threads = 0;
  return options;
}

void recall(Input& input, const CaptureHeader::Settings& recorded) {
  for (const std::string_view name : kRecordedOptions) {
    const auto found = recorded.find(name);
    if (found == recorded.end() || !input.arguments.options.insert(*found).second) continue;
    const std::string& value = found->second;
    input.recalled += (input.recalled.empty() ? "--" : " --") + found->first;
    if (value != "true") input.recalled += (value == "false" ? "=" : " ") + value;
  }
  input.settings = Settings(input.arguments);
}

void add_system_clock(Input& input, const QueryOutline& query, bool recorded) {
  const SourceInfo& info = input.source->info();
  const auto column = query.descriptor ? find_column(info.columns, *query.descriptor) : std::nullopt;
  if (recorded && (!query.descriptor || (column && column == info.time_column))) return;
  if (column) {
    throw OptionError(
        "DESCRIPTOR(" + *query.descriptor + ") takes the time from a column, and --time system from " +
        "the system clock; leave out --time, or give DESCRIPTOR a new name for the system time");
  }
  input.source = with_system_clock(std::move(input.source),
                                   {query.descriptor, query.needs_clock || query.descriptor, recorded});
}

}  // namespace

Input open_input(const Arguments& arguments, const InputNeeds& needs) {
  Input input{arguments, Settings(arguments)};
  SourceOptions options = source_options(input.settings, needs);
  // Shared, since the source may keep its options, and so this function, for as long as it lives.
  const auto recorded = std::make_shared<CaptureHeader::Settings>();
  options.open_capture = capture_opener([recorded](const CaptureHeader& header) {
    recorded->insert(header.settings.begin(), header.settings.end());
  });
  input.source = open_source(arguments.files, options);
  recall(input, *recorded);

  const Settings& settings = input.settings;
  if (settings.system_time) {
    const auto time = recorded->find("time");
    add_system_clock(input, needs.query, time != recorded->end() && time->second == "system");
  } else if (settings.source.time_column && !input.source->info().time_column) {
    static_cast<void>(input.column(*settings.source.time_column, "--time"));
  }
  // A DESCRIPTOR that names no column is for the planner to report, with a caret under it.
  if (needs.query.descriptor && !input.source->info().has_clock) return input;

  if (settings.max_jump) {
    input.require_clock("--max-jump");
    input.source = with_jump_limit(std::move(input.source), *settings.max_jump, "--max-jump");
  }
  if (settings.speed) {
    input.require_clock("--speed");
    input.source = with_pace(std::move(input.source), *settings.speed, [](Deadline deadline) {
      sleep_until(deadline);
      return caught_signal() == 0;
    });
  }
  return input;
}

TimeStyle Input::time_style() const {
  if (settings.time_output != TimeOutput::input) return {settings.time_output == TimeOutput::iso, 1};
  const SourceInfo& info = source->info();
  const bool numeric = info.time_column && info.columns[*info.time_column].type != Type::timestamp;
  return {!numeric, info.time_unit.value_or(1)};
}

CaptureHeader Input::capture_header() const {
  const SourceInfo& info = source->info();
  CaptureHeader header{info.columns, info.has_clock, info.time_column, info.time_unit, {}, info.spelling};
  for (const std::string_view name : kRecordedOptions) {
    if (const auto value = arguments.find(name)) header.settings.emplace(name, *value);
  }
  // A run that only records should not replay to nothing.
  if (settings.format == OutputFormat::none) header.settings.erase("format");
  if (settings.system_time) header.settings.emplace("time", "system");
  return header;
}

std::size_t Input::column(std::string_view name, std::string_view option) const {
  const std::vector<Column>& columns = source->info().columns;
  if (const auto found = find_column(columns, name)) return *found;
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  throw OptionError(std::string(option) + ": there is no column " + in_quotes(name) +
                    suggest(name, names, "columns"));
}

void Input::require_clock(std::string_view who) const {
  if (source->info().has_clock) return;
  throw OptionError(std::string(who) +
                    " needs a clock: name the column of times with --time COL, or use --time system");
}

void Input::show_notes() const {
  for (const std::string& note : source->info().notes) console::note(note);
  if (!recalled.empty()) console::note("as recorded: " + recalled);
}

void Input::warn_of_late_key() const {
  const std::optional<std::string> key = source->omissions().key;
  if (!key || std::exchange(warned_of_late_key, true)) return;
  console::warning("select * leaves out the key " + in_quotes(*key) +
                   ", and any other that the first rows of the pipe lacked; name such keys in --schema");
}

void Input::show_omissions() const {
  warn_of_late_key();
  if (const std::uint64_t rows = source->omissions().blank_rows; rows > 0)
    console::note("skipped " + counted(rows, "blank row") + "; in CSV, a row of only nulls is blank too");
}

}  // namespace weir::cli
