#include "settings.hpp"

#include <sched.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "io/bytes/ascii.hpp"

namespace weir::cli {
namespace {

constexpr int kMostWorkers = 256;
constexpr int kMostSkippedLines = 1'000'000'000;
constexpr Time kUsualCheckpointPeriod = 10'000'000'000;

constexpr OptionSpec kInput[] = {
    {"input-format", "FORMAT",
     "csv, jsonl, fix, logfmt, dbn, itch, pcap, parquet, arrow or capture; detected from the content if left "
     "out"},
    {"schema", "'ts long, px double'",
     "long, double, decimal(p,s), string, bool or timestamp; the rest are inferred"},
    {"columns", "a,b,c", "names for a file with no header"},
    {"delimiter", "CHAR|tab", "what separates cells; detected if left out"},
    {"decimal-mark", ".|,", "detected if left out"},
    {"null", "TEXT", "one more spelling of null, in any column of text input; it may be repeated", false,
     true},
    {"skip-lines", "N", "lines to pass over at the top of each file"},
    {"skip-footer", "N", "lines to pass over at the end of each file, besides blank ones"},
    {"pattern", "REGEX", "for any other text: each (?P<name>...) in a line is a column"},
};

constexpr OptionSpec kTime[] = {
    {"time", "COL|DATE,TIME|system", "the clock; by default, the column that the query uses as time"},
    {"time-unit", "s|ms|us|ns", "of numeric times; inferred where there is no doubt"},
    {"time-format", "FMT", "strftime codes and %f, for times that are not ISO 8601"},
    {"time-zone", "ZONE", "of times that name none, such as America/New_York (UTC)"},
    {"reorder", "5s|all", "sort the rows by time first: within that delay, or wholly"},
};

constexpr OptionSpec kNamedInputs[] = {
    {"input", "NAME=FILE", "the file of the query's stream NAME; streams are merged by time", false, true},
    {"lookup", "NAME=FILE", "a table with no time, read whole before the first event", false, true},
    {"set", "NAME.OPTION=VALUE", "an option of Input or Time for one input, as in quotes.time=ts", false,
     true},
    {"idle", "1s", "the longest that the merge waits for a live input that is behind (no limit)"},
};

constexpr OptionSpec kWindow[] = {
    {"lateness", "5s", "how long windows, OVER and joins wait for stragglers (0s)"},
    {"until", "TIME", "move the clock there after the last event"},
    {"on-stop", "emit|discard|save",
     "what becomes of unfinished windows at the end (emit; save with --state or --group)"},
    {"id", "COL", "a row whose _op is 'remove' retracts the held event with this id", true},
    {"speed", "10x", "replay at this multiple of the events' own pace"},
};

constexpr OptionSpec kBadRows[] = {
    {"on-error", "fail|skip", "stop at a bad row, or count it and go on (fail)"},
    {"rejects", "FILE", "write skipped and late rows there, with the reason"},
    {"max-jump", "1h", "a row that would move the clock further is a bad row"},
};

constexpr OptionSpec kEngine[] = {
    {"workers", "N", "pinned threads; the rows are the same for any number (0: inline)"},
    {"cpus", "2,4-7", "one CPU for each worker"},
    {"wait", "sleep|spin", "what an idle worker does (sleep)"},
    {"memory-limit", "2G", "fail if window state grows past this; past it, --reorder uses a file"},
};

constexpr OptionSpec kOutput[] = {
    {"format", "FORMAT", "table, csv, jsonl, parquet, arrow or none (a table on a terminal, otherwise csv)"},
    {"output", "FILE", "write the rows there; a name that ends in .parquet or .arrow sets the format"},
    {"meta", "", "add _time, _op and _partial to each row"},
    {"time-output", "input|iso|ns", "how to print times (input: as numbers if they came so, else ISO)"},
    {"escape-formulas", "", "in CSV, put ' before text that a spreadsheet would run"},
    {"held", "FILE", "write the events that data windows hold at the end, as JSON Lines"},
    {"stats", "FILE", "write the run's counts, as JSON"},
    {"record", "FILE", "write a capture that replays this run exactly"},
};

constexpr OptionSpec kState[] = {
    {"state", "DIR", "go on from the checkpoint in DIR, if it has one, and save there"},
    {"checkpoint-every", "10s", "how often to save while running (10s)"},
    {"follow", "", "keep reading files as they grow, through rotation and truncation"},
};

constexpr OptionSpec kKafka[] = {
    {"kafka", "KEY=VALUE", "a property of librdkafka's; enable.partition.eof=true stops at the end", false,
     true},
    {"kafka-config", "FILE", "such properties, one on each line: the place for TLS and SASL"},
    {"group", "NAME", "share the topic's partitions; it must be partitioned by the query's key"},
};
constexpr std::string_view kKafkaTitle = "Kafka (a FILE or --output can be kafka://HOST:PORT/TOPIC)";

[[noreturn]] void refuse(std::string_view option, std::string_view text, std::string_view wanted) {
  throw OptionError("--" + std::string(option) + " takes " + std::string(wanted) + ", not '" +
                    std::string(text) + "'");
}

template <class Value>
std::optional<Value> choice(const Arguments& arguments, std::string_view option,
                            std::initializer_list<std::pair<std::string_view, Value>> choices) {
  const auto text = arguments.find(option);
  if (!text) return std::nullopt;
  std::string names;
  for (const auto& each : choices) {
    if (each.first == *text) return each.second;
    names += (names.empty() ? "" : &each == choices.end() - 1 ? " or " : ", ") + std::string(each.first);
  }
  refuse(option, *text, names);
}

std::optional<Time> duration(const Arguments& arguments, std::string_view option) {
  const auto text = arguments.find(option);
  if (!text) return std::nullopt;
  const Time span = parse_duration(*text, "--" + std::string(option));
  if (span < 0) refuse(option, *text, "a duration that is not negative");
  return span;
}

/// A number, or NaN, and the rest of the text in lower case.
std::pair<double, std::string> split_number(std::string_view text) {
  double number = NAN;
  std::string rest{std::from_chars(text.data(), text.data() + text.size(), number).ptr,
                   text.data() + text.size()};
  for (char& c : rest) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return {number, rest};
}

double parse_speed(std::string_view text) {
  const auto [speed, suffix] = split_number(text);
  if (!(speed > 0 && std::isfinite(speed)) || !(suffix.empty() || suffix == "x")) {
    refuse("speed", text, "a multiple above zero, such as 10x or 0.5x");
  }
  return speed;
}

std::size_t parse_memory(std::string_view text) {
  constexpr std::string_view kPrefixes = "kmgt";
  auto [bytes, suffix] = split_number(text);
  if (const std::size_t prefix = kPrefixes.find(suffix[0]); prefix != kPrefixes.npos) {
    bytes = std::ldexp(bytes, 10 * static_cast<int>(prefix + 1));
    suffix.erase(0, suffix.substr(1) == "ib" ? 2 : 1);
  }
  if (!(bytes == 0 || (bytes >= 1 && bytes < 0x1p63)) || !(suffix.empty() || suffix == "b")) {
    refuse("memory-limit", text, "a size such as 512M or 2G");
  }
  return static_cast<std::size_t>(bytes);
}

std::optional<int> count_in(std::string_view text, int least, int most) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const bool fits =
      error == std::errc{} && end == text.data() + text.size() && count >= least && count <= most;
  return fits ? std::optional{count} : std::nullopt;
}

std::vector<int> parse_cpus(std::string_view text) {
  std::vector<int> cpus;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::string_view range = text.substr(start, end - start);
    const std::size_t dash = range.find('-');
    const auto first = count_in(range.substr(0, dash), 0, CPU_SETSIZE - 1);
    const auto last =
        first && dash != range.npos ? count_in(range.substr(dash + 1), *first, CPU_SETSIZE - 1) : first;
    if (!first || !last) {
      refuse("cpus", text,
             "numbers and rising ranges below " + std::to_string(CPU_SETSIZE) + ", such as 2,4-7");
    }
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.push_back(cpu);
    if (cpus.size() > kMostWorkers) refuse("cpus", text, "at most " + std::to_string(kMostWorkers) + " CPUs");
    start = end + 1;
  }
  return cpus;
}

char parse_delimiter(std::string_view text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0)
    refuse("delimiter", text, "one character, or 'tab'");
  return text[0];
}

SourceOptions source_options(const Arguments& arguments) {
  SourceOptions source;
  source.format = choice<InputFormat>(arguments, "input-format",
                                      {{"csv", InputFormat::csv},
                                       {"jsonl", InputFormat::jsonl},
                                       {"parquet", InputFormat::parquet},
                                       {"arrow", InputFormat::arrow},
                                       {"fix", InputFormat::fix},
                                       {"logfmt", InputFormat::logfmt},
                                       {"dbn", InputFormat::dbn},
                                       {"itch", InputFormat::itch},
                                       {"pcap", InputFormat::pcap},
                                       {"capture", InputFormat::capture}});
  if (const auto text = arguments.find("schema")) source.schema = parse_schema(*text);
  if (const auto text = arguments.find("columns")) source.columns = parse_column_names(*text);
  if (const auto text = arguments.find("delimiter")) source.delimiter = parse_delimiter(*text);
  source.pattern = arguments.find("pattern");
  source.decimal_mark = choice<char>(arguments, "decimal-mark", {{".", '.'}, {",", ','}});
  for (const auto& [option, value] : arguments.repeated) {
    if (option == "null") source.nulls.emplace_back(trimmed(value));
  }
  const auto lines = [&](std::string_view option) -> std::uint64_t {
    return parse_count(arguments.find(option).value_or("0"), option, 0, kMostSkippedLines);
  };
  source.skipped = {lines("skip-lines"), lines("skip-footer")};
  if (const auto text = arguments.find("time"); text != "system") source.time_column = text;
  if (const auto text = arguments.find("time-unit")) source.time.unit = parse_time_unit(*text, "--time-unit");
  source.time.format = arguments.find("time-format").value_or("");
  source.time.zone = arguments.find("time-zone").value_or("");
  return source;
}

Options engine_options(const Arguments& arguments) {
  Options engine;
  if (const auto text = arguments.find("cpus")) engine.cpus = parse_cpus(*text);
  const auto workers = arguments.find("workers");
  engine.workers =
      workers ? parse_count(*workers, "workers", 0, kMostWorkers) : static_cast<int>(engine.cpus.size());
  if (!engine.cpus.empty() && std::cmp_not_equal(engine.cpus.size(), engine.workers)) {
    refuse("cpus", *arguments.find("cpus"), "one CPU for each of --workers " + *workers);
  }
  engine.wait =
      choice<Wait>(arguments, "wait", {{"sleep", Wait::sleep}, {"spin", Wait::spin}}).value_or(Wait::sleep);
  if (const auto text = arguments.find("memory-limit")) engine.memory_limit = parse_memory(*text);
  return engine;
}

std::optional<Incomplete> stop_mode_of(const Arguments& arguments) {
  return choice<std::optional<Incomplete>>(
             arguments, "on-stop",
             {{"emit", Incomplete::emit}, {"discard", Incomplete::discard}, {"save", std::nullopt}})
      .value_or(std::nullopt);
}

}  // namespace

const OptionGroup kInputOptions{"Input", kInput};
const OptionGroup kTimeOptions{"Time", kTime};
const OptionGroup kNamedInputOptions{"Several inputs", kNamedInputs};
const OptionGroup kWindowOptions{"Windows", kWindow};
const OptionGroup kBadRowOptions{"Bad rows", kBadRows};
const OptionGroup kEngineOptions{"Engine", kEngine};
const OptionGroup kOutputOptions{"Output", kOutput};
const OptionGroup kStateOptions{"Running for days", kState};
const OptionGroup kKafkaOptions{kKafkaTitle, kKafka};
const OptionGroup kKafkaInputOptions{"Kafka (a FILE can be kafka://HOST:PORT/TOPIC)",
                                     std::span(kKafka).first(2)};

std::vector<OptionGroup> run_options() {
  return {kInputOptions,  kTimeOptions,  kNamedInputOptions, kWindowOptions, kOutputOptions,
          kBadRowOptions, kStateOptions, kKafkaOptions,      kEngineOptions};
}

Settings::Settings(const Arguments& arguments)
    : source(source_options(arguments)),
      system_time(arguments.find("time") == "system"),
      reorders(arguments.has("reorder")),
      reorder_delay(arguments.find("reorder") == "all" ? std::nullopt : duration(arguments, "reorder")),
      max_jump(duration(arguments, "max-jump")),
      idle(duration(arguments, "idle")),
      skip_bad_rows(choice<bool>(arguments, "on-error", {{"fail", false}, {"skip", true}}).value_or(false)),
      lists_rejects(arguments.has("rejects")),
      lateness(duration(arguments, "lateness")),
      on_stop(stop_mode_of(arguments)),
      engine(engine_options(arguments)),
      state(arguments.find("state")),
      saves_on_stop((state || arguments.has("group")) && !on_stop),
      checkpoint_every(duration(arguments, "checkpoint-every").value_or(kUsualCheckpointPeriod)),
      follow(arguments.find("follow") == "true"),
      meta(arguments.find("meta") == "true"),
      escape_formulas(arguments.find("escape-formulas") == "true") {
  const bool has_checkpoints = state || arguments.has("group");
  if (!has_checkpoints && arguments.find("on-stop") == "save")
    throw OptionError("--on-stop save needs --state DIR");
  if (!has_checkpoints && arguments.has("checkpoint-every"))
    throw OptionError("--checkpoint-every needs --state DIR");
  if (follow && source.skipped.footer > 0)
    throw OptionError("--skip-footer needs an end, and --follow has none");
  if (has_checkpoints && reorders) {
    throw OptionError(
        "--reorder cannot go with --state or --group, since a checkpoint does not hold the rows that wait; "
        "use --lateness, or sort files first with weir record --reorder");
  }
  if (const auto text = arguments.find("speed")) speed = parse_speed(*text);
  if (const auto text = arguments.find("id"); text != "") id = text;  // An empty one overrides a capture's.
  format = choice<OutputFormat>(arguments, "format",
                                {{"table", OutputFormat::table},
                                 {"csv", OutputFormat::csv},
                                 {"jsonl", OutputFormat::jsonl},
                                 {"parquet", OutputFormat::parquet},
                                 {"arrow", OutputFormat::arrow},
                                 {"none", OutputFormat::none}});
  time_output =
      choice<TimeOutput>(arguments, "time-output",
                         {{"input", TimeOutput::input}, {"iso", TimeOutput::iso}, {"ns", TimeOutput::ns}})
          .value_or(TimeOutput::input);
}

int parse_count(std::string_view text, std::string_view option, int least, int most) {
  if (const auto count = count_in(text, least, most)) return *count;
  refuse(option, text, "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
}

}  // namespace weir::cli
