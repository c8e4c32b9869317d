// Opens the files of a command line as one source, with the clock that the options and the query call for.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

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
};

struct Input {
  Arguments arguments;  ///< As given, and where they are silent, as a capture recorded them.
  Settings settings;    ///< From those.
  std::unique_ptr<Source> source{};
  std::string recalled{};  ///< The options that came from a capture, as a command line would spell them.
  mutable bool warned_of_late_key = false;

  /// Whether reading may have to wait.
  [[nodiscard]] bool is_live() const { return source->info().live || settings.speed; }
  [[nodiscard]] TimeStyle time_style() const;
  /// As the options say, or else as the capture ended. Ask once reading is over.
  [[nodiscard]] Incomplete stop_mode() const {
    return settings.on_stop.value_or(source->stop_mode().value_or(Incomplete::emit));
  }
  /// For a capture of this input, with the options that a replay needs.
  [[nodiscard]] CaptureHeader capture_header() const;

  /// Throws OptionError, naming `option` and the columns that there are.
  [[nodiscard]] std::size_t column(std::string_view name, std::string_view option) const;
  /// Throws OptionError, saying that `who` needs a clock and how to give one.
  void require_clock(std::string_view who) const;
  /// What the readers inferred, and what a capture recalled.
  void show_notes() const;
  /// Once, as soon as `select *` has left out a key.
  void warn_of_late_key() const;
  /// What reading passed over, besides bad rows. Ask once it is over.
  void show_omissions() const;
};

/// Throws InputError and OptionError.
Input open_input(const Arguments& arguments, const InputNeeds& needs);

}  // namespace weir::cli
