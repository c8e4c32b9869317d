// Rows from files and pipes. The order of use:
//
//   auto source = open_source(paths, options);
//   source->settle(query_compiles_with);
//   source->bind(compile_query(text, {.columns = source->info().columns, ...}).input);
//   for (Batch batch; (batch = source->read(kForever)).step != Step::end;) ...
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/byte_stream.hpp"
#include "io/bytes/errors.hpp"
#include "io/bytes/line_skipping.hpp"
#include "io/table/spelling.hpp"
#include "io/time/time_options.hpp"
#include "rows/column_uses.hpp"
#include "rows/layout.hpp"
#include "rows/unnest.hpp"

namespace weir::detail {

enum class InputFormat : std::uint8_t {
  csv,
  jsonl,
  capture,
  parquet,
  arrow,
  fix,
  logfmt,
  pattern,
  dbn,
  itch,
  pcap
};

/// As a sentence would have it.
std::string_view name_of(InputFormat format) noexcept;
/// Whether it is not text, and not a capture either.
bool is_binary(InputFormat format) noexcept;
/// Whether its rows name their own columns, so that a later row may bring another.
constexpr bool has_open_columns(InputFormat format) noexcept {
  return format == InputFormat::jsonl || format == InputFormat::fix || format == InputFormat::logfmt;
}

inline constexpr std::string_view kCaptureMagic = "WEIRCAP\n";
inline constexpr std::string_view kOpColumn = "_op";

class Loader;
class PipeSet;
class Saver;
class Source;
struct SourceOptions;
struct OpenedCapture;
struct OpenedBinary;

/// Gives a source for each capture.
using CaptureOpener = std::function<std::vector<std::unique_ptr<Source>>(std::vector<OpenedCapture> captures,
                                                                         const SourceOptions& options)>;

/// The same, for formats that are `is_binary`.
using BinaryOpener = std::function<std::vector<std::unique_ptr<Source>>(std::vector<OpenedBinary> inputs,
                                                                        const SourceOptions& options)>;

/// How sources are merged by time.
struct MergeRules {
  /// The longest wait for a live source that is behind. It is then passed over until it gives a row again.
  std::optional<Time> idle{};
  /// The limit on jumps of the clock that the merged rows will meet, if any.
  std::optional<Time> max_jump{};
  /// The pipes of the sources, so that a wait for whichever comes first ends as soon as it does.
  std::shared_ptr<PipeSet> pipes{};
};

/// What the header of delimited text said.
struct CsvHeading {
  std::vector<std::string> names{};
  char delimiter = ',';
};

/// How the run that this one continues read its input. Windows hold values of those types.
struct EarlierReading {
  /// They come first, in this order and with these types, whatever the input shows now.
  std::vector<Column> columns{};
  std::vector<std::string> guessed{};  ///< As in SourceInfo.
  std::optional<Time> time_unit{};
  CsvHeading heading{};  ///< For text that goes on with no header of its own.

  [[nodiscard]] bool is_known() const noexcept { return !columns.empty(); }
};

/// Every name here matches a column as `find_column` does.
struct SourceOptions {
  std::optional<InputFormat> format;  ///< Detected from the content if absent.
  /// Types for some or all columns. JSON and empty input have these columns whatever they hold.
  std::vector<Column> schema;
  bool shares_schema = false;  ///< `schema` is for other inputs too, so this one need not have its columns.
  /// Types that an earlier attempt found too narrow: append `Fault::wider` and open the input again.
  std::vector<Column> widened;
  EarlierReading earlier{};
  std::vector<std::string> columns;    ///< Names for delimited text with no header.
  std::optional<char> delimiter;       ///< No quote or line end; detected if absent.
  std::optional<char> decimal_mark;    ///< '.' or ','; detected if absent.
  std::optional<std::string> pattern;  ///< For each line. Its named groups are the columns.
  std::vector<std::string> nulls;      ///< More spellings of null, in columns of any type.
  SkippedLines skipped;

  std::optional<std::string> time_column;  ///< The clock.
  std::optional<std::string> time_of_day;  ///< Its second column, if that has only the date.
  /// A column that holds times but is not the clock; it gives `time_unit` when the clock does not.
  std::optional<std::string> time_hint;
  bool hint_keeps_type = false;    ///< Otherwise its text is read as times.
  bool guess_time_column = false;  ///< Without `time_column`, take the first that surely holds times.
  TimeOptions time;

  /// The input columns that the query and the options name. A file is searched until each has shown
  /// a value. On an open pipe, a JSON key that has not come yet is taken on trust, with a note.
  std::vector<std::string> named;
  /// Those of `named` that are used as amounts: in arithmetic, in min, max or sum, or to sort by.
  /// Digits in a JSON string are then a number, and a stray word is a bad row, not a sign of text.
  /// Absent if that is not known.
  std::optional<std::vector<std::string>> amounts;
  std::vector<std::string>
      texts;  ///< Those that are used as text. Digits are then text, unless they are amounts.
  ColumnUses column_uses;
  /// Each way in which the query reads the input, if any of them has UNNEST. Captures with fixed types ignore
  /// it.
  std::vector<Unnesting> unnestings;
  /// Finds every JSON key and every column's final type first, where the input can be read twice.
  bool scan_whole = false;
  bool every_column = false;    ///< The query selects them all, so JSON is scanned whole for its keys.
  bool keeps_spelling = false;  ///< For a capture: see `SourceInfo::spelling`.
  /// The text of the query. A capture gives the one that recorded it the columns and types that it had then.
  std::string query;
  bool retractions = false;  ///< JSON input has the text column `_op` even if no row shows it.

  /// While this descriptor is readable, every wait ends with `interrupted`. It is polled and never
  /// read, so it suits the pipe that a signal handler writes to. Files never wait, so only the
  /// search of a file in `open_source` heeds it: see `SourceInfo::interrupted`.
  int interrupt_fd = -1;
  /// Threads that parse files ahead of `read`. By default one for each spare CPU, up to three.
  std::optional<unsigned> parse_threads;
  MergeRules merge;
  CaptureOpener open_capture;  ///< Without it, a capture is refused.
  BinaryOpener open_binary;    ///< Likewise.

  /// Whether the query or the options read that column, as far as is known before `bind`.
  [[nodiscard]] bool uses(std::string_view column) const;
};

struct SourceInfo {
  InputFormat format = InputFormat::csv;
  std::string dialect;  ///< Such as "gzip, UTF-16, separated by ';', decimal commas".
  std::vector<Column> columns;
  std::vector<std::string> guessed{};  ///< Named columns whose types and units rest on no value.
  std::optional<Column>
      misguessed{};      ///< One of `EarlierReading::guessed`, with the type that its values now show.
  CsvHeading heading{};  ///< The last that there was.
  NamedInputs inputs;    ///< With any, `time_column` is absent, and `time_unit` is the first stream's.

  /// Whether rows carry a time. A capture taken under the system clock has one, and no time column.
  bool has_clock = false;
  /// Absent if there is no such column, which the caller reports, knowing where the name came from.
  /// Its type is `timestamp` if times are text; a number keeps its own type and unit.
  std::optional<std::size_t> time_column;
  std::optional<Time> time_unit;  ///< Nanoseconds in one unit of a numeric time, given or inferred.
  std::optional<std::string> time_of_day{};  ///< The column that was joined to the dates of `time_column`.
  std::string time_zone{};                   ///< Of times that name none, as given or recorded.

  std::vector<std::string> notes;  ///< One line each, on what was inferred that the user should know.
  bool live = false;               ///< Some input is a pipe or a terminal: `read` may wait.
  bool can_reopen = false;         ///< `open_source` on the same paths gives the same rows again.
  bool needs_sorting = false;      ///< It is a table in memory, whose rows may not be in order of time.
  bool is_blank = false;  ///< It has no header and no row, so only the columns that it was asked for.
  /// The search of a file was cut short, so the columns are those of its start, and every `read` gives
  /// `Step::interrupted`.
  bool interrupted = false;
  /// With `SourceOptions::keeps_spelling`, if all the input is text or was recorded from text.
  std::optional<Spelling> spelling;

  void note_once(const std::string& note) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
};

/// Where a row starts. `file` lives as long as the source; `line` counts from 1.
struct Origin {
  std::string_view file;
  std::uint64_t line = 0;
  bool counts_events = false;  ///< `line` is an event's number in a capture.
  int partition = -1;          ///< If it is a topic's, and then `line` is one more than the offset.
};

/// Why a row is bad.
struct Fault {
  std::string column;  ///< Empty if the fault is in the row as a whole.
  std::string cause;   ///< With the option that mends it, if any. Control characters are escaped.
  /// Set if the row is bad only because an inferred type was too narrow. See `SourceOptions::widened`.
  std::optional<Column> wider;
  /// The row's time, if it has one and the fault is in a value.
  std::optional<Time> time{};
  /// What may mend it if it is no row at all. It can depend on how the input arrived, so lists leave it out.
  std::string advice{};
  bool lacks_only_time = false;
  /// Then its words, with the time kDawn, unless the source cannot give them. Its text lasts as a batch's
  /// does.
  std::vector<Word> timeless_row{};

  /// Once each value of `row` has been converted, or has failed.
  void take_from(std::span<const Word> row, Slot time_slot) {
    if (time_slot != kNoSlot && integer_of(row[time_slot]) != kDawn) time = integer_of(row[time_slot]);
    if (lacks_only_time) timeless_row.assign(row.begin(), row.end());
  }
};

/// What a feed of binary messages held besides its rows, or lacked.
struct FeedOmissions {
  std::uint64_t missing = 0;  ///< Messages, by their sequence numbers.
  std::uint64_t gaps = 0;
  std::uint64_t first_missing = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t other_packets = 0;
  std::uint64_t other_records = 0;

  void add(const FeedOmissions& later) noexcept {
    if (missing == 0) first_missing = later.first_missing;
    missing += later.missing;
    gaps += later.gaps;
    duplicates += later.duplicates;
    other_packets += later.other_packets;
    other_records += later.other_records;
  }
};

/// What reading has passed over that is no bad row, but that the user should hear of.
struct Omissions {
  std::uint64_t blank_rows = 0;  ///< Of CSV, as wide as the table, so they may have been rows of nulls.
  /// With `SourceOptions::every_column`, the first JSON key that came too late to be a column.
  std::optional<std::string> key;
  FeedOmissions feed{};
  /// Of `with_reorder`: the rows that came too late to be sorted, the delay that would have sorted all, and
  /// the rows that have been read and not yet given.
  std::uint64_t unsorted_rows = 0;
  Time worst_delay = 0;
  std::uint64_t waiting_rows = 0;
  std::optional<Time> repeated_reading{};  ///< As TimeParser gives it.

  void add(const Omissions& later) {
    blank_rows += later.blank_rows;
    if (!key) key = later.key;
    feed.add(later.feed);
    unsorted_rows += later.unsorted_rows;
    worst_delay = std::max(worst_delay, later.worst_delay);
    waiting_rows += later.waiting_rows;
    if (!repeated_reading) repeated_reading = later.repeated_reading;
  }
};

enum class Step : std::uint8_t {
  rows,         ///< One or more good rows.
  bad_row,      ///< One row: see `fault()`, `origin(0)` and `raw(0)`. Reading can go on.
  clock,        ///< A capture's clock moved with no event.
  idle,         ///< The deadline passed.
  interrupted,  ///< See `SourceOptions::interrupt_fd`.
  end,
};

/// Valid, with its text, until the next `read`. The caller may write to the rows.
struct Batch {
  Step step = Step::end;
  Word* rows = nullptr;  ///< `count` rows of `InputLayout::width` words, back to back.
  std::size_t count = 0;
  Time clock = kDawn;  ///< For `Step::clock`.
};

/// Whether more rows are on their way. Only a topic can tell.
enum class Backlog : std::uint8_t { unknown, none, some };

class Source {
 public:
  using Suits = std::function<bool(const std::vector<Column>&)>;

  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] virtual const SourceInfo& info() const = 0;

  /// Some columns can be read in two ways, such as digits in quotes or one with no value yet. This
  /// tries the readings, likeliest first, and keeps in `info()` the first that `suits` accepts, or
  /// else the likeliest. Optional, and only before `bind`.
  virtual void settle(const Suits& /*suits*/) {}

  /// Once, before `read`. Columns with no slot are not converted, so their values are never bad.
  virtual void bind(const InputLayout& layout) = 0;

  /// Returns what has arrived, in order, and waits only if that is nothing. Throws InputError after
  /// the last row that could be read.
  virtual Batch read(Deadline deadline) = 0;

  /// Of a row of the last batch. These are for messages, and cheapest with rising indices.
  [[nodiscard]] virtual Origin origin(std::size_t index) const = 0;
  [[nodiscard]] virtual std::string raw(std::size_t index) const = 0;  ///< UTF-8, with no line end.
  /// With `SourceInfo::spelling`, all its values, bound or not. Absent for a bad row that has no cells.
  /// Of the rows that UNNEST makes of one record, only the first that is asked has them.
  [[nodiscard]] virtual std::optional<std::string_view> spelled(std::size_t /*index*/) const { return {}; }
  /// Its input's place in `SourceInfo::inputs`.
  [[nodiscard]] virtual std::size_t input_of(std::size_t /*index*/) const { return 0; }
  [[nodiscard]] virtual const Fault& fault() const = 0;

  [[nodiscard]] virtual Progress progress() const = 0;
  [[nodiscard]] virtual Omissions omissions() const { return {}; }
  [[nodiscard]] virtual Backlog backlog() const { return Backlog::unknown; }

  /// How the recorded run stopped; known once `read` has returned `end`.
  [[nodiscard]] virtual std::optional<Incomplete> stop_mode() const { return std::nullopt; }

  /// Puts what `load` needs to go on from here. The last `unread` rows of the last batch count as yet to be
  /// read, and so does a bad row or a move of the clock if that is 1. A file puts nothing, and brings its
  /// Bookmark up to date instead, since the next run may name other files.
  virtual void save(Saver& /*saver*/, std::size_t /*unread*/) const {}
  /// After `bind` and before `read`. Throws CheckpointError.
  virtual void load(Loader& /*saved*/) {}
};

/// No path, or "-", is standard input. Several inputs have the union of their columns. They are
/// merged by time if there is a clock, earlier paths winning ties, and otherwise read in turn.
/// On a pipe this waits for the first row, or for the interrupt, which leaves the input as if empty.
/// Input with no bytes has the columns of `schema` and `named`. Throws InputError and OptionError.
std::unique_ptr<Source> open_source(std::span<const std::string> paths, const SourceOptions& options);

/// The column called exactly `name`, or else the only one that differs from it just in letter case.
std::optional<std::size_t> find_column(std::span<const Column> columns, std::string_view name);

/// Reads "ts long, sym string, `bid px` double". Throws OptionError, naming `option`.
std::vector<Column> parse_schema(std::string_view text, const std::string& option = "--schema");

/// Reads "ts,sym,px". Throws OptionError.
std::vector<std::string> parse_column_names(std::string_view text);

}  // namespace weir::detail
