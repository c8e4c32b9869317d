// The options that subcommands share: how the help shows them, and what their values mean.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "io/output/row_writer.hpp"
#include "io/table/source.hpp"
#include "weir/options.hpp"

namespace weir::cli {

extern const OptionGroup kInputOptions;
extern const OptionGroup kTimeOptions;
extern const OptionGroup kNamedInputOptions;
extern const OptionGroup kWindowOptions;
extern const OptionGroup kBadRowOptions;
extern const OptionGroup kEngineOptions;
extern const OptionGroup kOutputOptions;
extern const OptionGroup kStateOptions;
extern const OptionGroup kKafkaOptions;

/// Every group above.
std::vector<OptionGroup> run_options();

/// For a subcommand that only reads.
extern const OptionGroup kKafkaInputOptions;

enum class TimeOutput : std::uint8_t { input, iso, ns };

/// An option that a subcommand does not take has its default here.
struct Settings {
  /// Throws OptionError.
  explicit Settings(const Arguments& arguments);

  SourceOptions source;  ///< `time_column` is from --time alone.
  bool system_time = false;
  bool reorders = false;
  std::optional<Time> reorder_delay;  ///< Absent for `all` too.
  std::optional<Time> max_jump;
  std::optional<Time> idle;
  std::optional<double> speed;
  bool skip_bad_rows = false;
  bool lists_rejects = false;

  std::optional<Time> lateness;
  std::optional<std::string> id;
  std::optional<Incomplete> on_stop;  ///< Absent for `save` too.
  Options engine;

  std::optional<std::string> state;
  bool saves_on_stop = false;
  Time checkpoint_every = 0;
  bool follow = false;

  std::optional<OutputFormat> format;
  TimeOutput time_output = TimeOutput::input;
  bool meta = false;
  bool escape_formulas = false;

  [[nodiscard]] bool has_arrow_output() const noexcept {
    return format == OutputFormat::parquet || format == OutputFormat::arrow;
  }
};

/// A whole number from `least` to `most`. Throws OptionError.
int parse_count(std::string_view text, std::string_view option, int least, int most);

}  // namespace weir::cli
