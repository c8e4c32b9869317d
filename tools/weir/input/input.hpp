// The inputs of a command line, open as one source.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/plan.hpp"
#include "io/capture/header.hpp"
#include "io/table/source.hpp"
#include "query/compile.hpp"
#include "settings.hpp"

namespace weir::cli {

struct InputNeeds {
  QueryOutline query{};
  bool knows_amounts = false;     ///< Whether `query` outlines a real query, and is not just empty.
  std::vector<Column> widened{};  ///< As in SourceOptions, like the next two.
  bool scan_whole = false;
  bool guess_time_column = false;
  bool records = false;  ///< The input goes to a Recorder.
  std::string query_text{};
  bool is_among_others = false;  ///< The command line has more inputs than the plan.
  PrepareFile prepare_file{};
  std::optional<StoredInput> only_partition{};      ///< As for `plan_inputs`.
  std::map<std::string, EarlierReading> earlier{};  ///< By input, if the run resumes.
};

/// One of the inputs that are merged, or the only one.
struct InputPart {
  std::string name;
  bool is_lookup = false;
  Settings settings;               ///< With what --set says of it.
  const Source* source = nullptr;  ///< Within `Input::source`.
};

struct Input {
  Arguments arguments;  ///< As given, and where they are silent, as a capture recorded them.
  Settings settings;    ///< From those.
  std::unique_ptr<Source> source{};
  std::vector<InputPart> parts{};  ///< In the order of `Source::input_of`.
  QueryOutline query{};            ///< As it bears on the first stream.
  std::string recalled{};   ///< The options that came from a capture, as a command line would spell them.
  int most_partitions = 0;  ///< Of any topic among the inputs.
  mutable bool warned_of_late_key = false;
  mutable bool warned_of_repeated_time = false;

  /// Takes a capture's options where the command line is silent.
  void recall(const CaptureHeader::Settings& recorded);

  /// Times are printed, and --until is read, as in this one.
  [[nodiscard]] const InputPart& first_stream() const;
  /// The columns of `source`, each under a name that tells its input.
  [[nodiscard]] std::vector<Column> qualified_columns() const;
  /// The options with which a first run, which had the qualified `first_columns`, would have had the types
  /// that `layout` reads now.
  [[nodiscard]] std::string mending_schema(const InputLayout& layout,
                                           const std::vector<Column>& first_columns) const;
  /// Those that a Recorder needs, since their input has no spelling.
  [[nodiscard]] std::vector<std::size_t> unspelled_columns() const;

  /// Whether each stream is. Then a signal ends them, and the source goes on to give the rows that waited.
  [[nodiscard]] bool is_reordered() const;
  /// Whether reading may have to wait.
  [[nodiscard]] bool is_live() const { return source->info().live || settings.speed; }
  [[nodiscard]] TimeStyle time_style() const;
  /// As the options say, or else as the capture ended. Ask once reading is over.
  [[nodiscard]] Incomplete stop_mode() const {
    return settings.on_stop.value_or(source->stop_mode().value_or(Incomplete::emit));
  }
  /// For a capture of this input, with the options that a replay needs.
  [[nodiscard]] CaptureHeader capture_header() const;

  /// Throws OptionError, saying that `who` needs a clock and how to give one.
  void require_clock(std::string_view who) const;
  /// What the readers inferred, and what a capture recalled.
  void show_notes() const;
  /// Once, as soon as `select *` has left out a key.
  void warn_of_late_key() const;
  /// Once, as soon as a local time has been read that the clocks showed twice.
  void warn_of_repeated_time() const;
  /// What reading passed over, besides bad rows. Ask once it is over.
  void show_omissions() const;
};

/// Throws OptionError, naming `option` and the columns that there are.
std::size_t require_column(const SourceInfo& info, std::string_view name, std::string_view option);

/// These throw InputError and OptionError.
Input open_input(const Arguments& arguments, const InputNeeds& needs);
Input open_input(const Arguments& arguments, InputPlan plan, const InputNeeds& needs);

}  // namespace weir::cli
