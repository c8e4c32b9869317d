#include "input/input.hpp"

#include <algorithm>
#include <utility>

#include "console.hpp"
#include "io/output/numbers.hpp"
#include "io/source/named_inputs.hpp"
#include "io/table/cell_converter.hpp"
#include "query/parse/diagnostics.hpp"
#include "stream/disorder.hpp"

namespace weir::cli {
namespace {

/// The options, besides those that decide the events themselves, on which a run's output depends.
constexpr std::string_view kRecordedOptions[] = {"lateness", "id",          "on-stop",         "on-error",
                                                 "format",   "time-output", "escape-formulas", "meta"};

}  // namespace

void Input::recall(const CaptureHeader::Settings& recorded) {
  for (const std::string_view name : kRecordedOptions) {
    const auto found = recorded.find(name);
    if (name == "on-stop" && settings.state) continue;  // The capture's end need not be the job's.
    if (found == recorded.end() || !arguments.options.insert(*found).second) continue;
    const std::string& value = found->second;
    recalled += (recalled.empty() ? "--" : " --") + found->first;
    if (value != "true") recalled += (value == "false" ? "=" : " ") + value;
  }
  settings = Settings(arguments);
}

const InputPart& Input::first_stream() const {
  return *std::ranges::find(parts, false, &InputPart::is_lookup);
}

bool Input::is_reordered() const {
  return std::ranges::all_of(parts, [](const InputPart& part) {
    return part.is_lookup || (part.settings.reorders && !part.settings.system_time);
  });
}

std::vector<Column> Input::qualified_columns() const {
  std::vector<Column> columns;
  for (const InputPart& part : parts) {
    for (const Column& column : part.source->info().columns)
      columns.push_back({qualified_name(part.name, column.name), column.type});
  }
  return columns;
}

std::string Input::mending_schema(const InputLayout& layout, const std::vector<Column>& first_columns) const {
  std::string options;
  auto slot = layout.columns.begin();
  for (const InputPart& part : parts) {
    std::string schema;
    bool has_changed = false;
    for (const auto& [name, type, nullable, form] : part.source->info().columns) {
      const auto before = find_column(first_columns, qualified_name(part.name, name));
      const bool widened = *slot++ != kNoSlot && (!before || first_columns[*before].type != type);
      if (!widened && !find_column(part.settings.source.schema, name)) continue;
      has_changed |= widened;
      schema += (schema.empty() ? "" : ", ") + schema_entry(name, type);
    }
    if (!has_changed && parts.size() > 1) continue;
    options += (options.empty() ? "" : " ") +
               (part.name.empty() ? "--schema '" : "--set '" + part.name + ".schema=") + schema + "'";
  }
  return options;
}

std::vector<std::size_t> Input::unspelled_columns() const {
  std::vector<std::size_t> columns;
  std::size_t column = 0;
  for (const InputPart& part : parts) {
    for (const std::size_t end = column + part.source->info().columns.size(); column < end; ++column) {
      if (!part.source->info().spelling) columns.push_back(column);
    }
  }
  return columns;
}

TimeStyle Input::time_style() const {
  if (settings.time_output != TimeOutput::input) return {settings.time_output == TimeOutput::iso, 1};
  const SourceInfo& info = first_stream().source->info();
  const bool numeric = info.time_column && info.columns[*info.time_column].type != Type::timestamp;
  return {!numeric, info.time_unit.value_or(1)};
}

CaptureHeader Input::capture_header() const {
  std::vector<CaptureHeader> headers;
  for (const InputPart& part : parts) {
    const SourceInfo& info = part.source->info();
    headers.push_back({info.columns,
                       info.has_clock && !part.is_lookup,
                       part.is_lookup ? std::nullopt : info.time_column,
                       info.time_unit,
                       {},
                       info.spelling,
                       part.name,
                       part.is_lookup});
  }
  CaptureHeader header = source->info().inputs.all.empty() ? headers.front() : header_of_inputs(headers);
  for (const std::string_view name : kRecordedOptions) {
    if (const auto value = arguments.find(name)) header.settings.emplace(name, *value);
  }
  // A run that only records should not replay to nothing, nor any to a terminal as binary.
  if (settings.format == OutputFormat::none || settings.has_arrow_output()) header.settings.erase("format");
  if (settings.saves_on_stop) header.settings.erase("on-stop");
  for (const InputPart& part : parts) {
    if (const auto& column = part.source->info().time_of_day)
      header.settings.emplace(kTimeOfDaySetting, *column);
  }
  if (first_stream().settings.system_time) header.settings.emplace("time", "system");
  return header;
}

std::size_t require_column(const SourceInfo& info, std::string_view name, std::string_view option) {
  const std::vector<Column>& columns = info.columns;
  if (const auto found = find_column(columns, name)) return *found;
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  std::erase_if(names, [](const std::string& one) { return one.starts_with(kGatePrefix); });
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
  console::warning(
      "select * leaves out the key " + in_quotes(*key) +
      (settings.state
           ? ", and any other that the job's first rows lacked; a new job can name such keys in --schema"
           : ", and any other that the first rows of the pipe lacked; name such keys in --schema"));
}

void Input::warn_of_repeated_time() const {
  const std::optional<Time> reading = source->omissions().repeated_reading;
  if (!reading || std::exchange(warned_of_repeated_time, true)) return;
  std::string local = time_text(*reading, {});
  local.pop_back();  // It is not in UTC.
  console::warning("the local time " + local +
                   " came twice, as the clocks went back; each time in a repeated hour " +
                   "is read as the first of the two, so give such times an offset");
}

void Input::show_omissions() const {
  warn_of_late_key();
  const Omissions all = source->omissions();
  if (all.blank_rows > 0)
    console::note("skipped " + counted(all.blank_rows, "blank row") +
                  "; in CSV, a row of only nulls is blank too");
  const FeedOmissions feed = source->omissions().feed;
  if (feed.missing > 0) {
    console::warning(counted(feed.missing, "message") + " never came, in " + counted(feed.gaps, "gap") +
                     " of the sequence numbers; the first is number " + std::to_string(feed.first_missing));
  }
  if (feed.duplicates > 0) console::note("dropped " + counted(feed.duplicates, "duplicate message"));
  if (feed.other_packets > 0)
    console::note("skipped " + counted(feed.other_packets, "packet") +
                  " of other traffic than ITCH in MoldUDP64");
  if (feed.other_records > 0)
    console::note("skipped " + counted(feed.other_records, "record") +
                  " of other kinds than trades, quotes, orders and bars");
  warn_of_repeated_time();
  if (all.unsorted_rows > 0) {
    console::warning(counted(all.unsorted_rows, "row") +
                     " came too late for --reorder, and stayed out of order; " +
                     reorder_option(all.worst_delay) + " would have sorted all");
  }
  if (all.waiting_rows > 0)
    console::note("the run ended with " + counted(all.waiting_rows, "row") + " still held by --reorder");
}

}  // namespace weir::cli
