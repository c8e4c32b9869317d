// What a subcommand is. To add one, describe it in a file under commands/ and list it in main.cpp.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "arguments.hpp"

namespace weir::cli {

inline constexpr int kExitFailed = 1;   ///< Bad data, or a run that failed.
inline constexpr int kExitMisused = 2;  ///< A bad query or option.

struct OptionSpec {
  std::string_view name;
  std::string_view value;  ///< How the help shows it; empty for a flag.
  std::string_view help;
  bool may_be_empty = false;  ///< Otherwise an empty value is taken for a shell variable that was not set.
  bool repeats = false;       ///< Otherwise the last value counts.
};

struct OptionGroup {
  std::string_view title;
  std::span<const OptionSpec> options;
};

enum class QueryUse { none, optional, required };

struct Command {
  std::string_view name;
  std::string_view summary;
  QueryUse query;
  std::vector<OptionGroup> groups;
  std::string_view footer;
  /// Returns the exit status, or throws: QueryError and OptionError mean kExitMisused, all else kExitFailed.
  int (*run)(const Arguments&);
  std::string_view files_help = "CSV, JSON, Parquet, a log or a capture; standard input if none, or -";
};

/// Parses the command line and runs the command that it names, or prints the help or the version.
int dispatch(std::span<const Command> commands, int argc, const char* const* argv);

}  // namespace weir::cli
