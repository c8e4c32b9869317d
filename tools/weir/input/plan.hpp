// The inputs that a command line names, each with its files and its options, before any is read.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.hpp"
#include "io/capture/header.hpp"
#include "io/source/stored_input.hpp"

namespace weir::cli {

struct NamedPath {
  std::string name;  ///< Of its input; empty for a FILE.
  bool is_lookup;
  std::string path;  ///< "-" for standard input.
};

/// The FILEs come first. Throws OptionError.
std::vector<NamedPath> named_paths(const Arguments& arguments);

/// May change how a file is read, before it is opened. `index` is its place in `named_paths`.
using PrepareFile = std::function<void(std::size_t index, StoredInput& file)>;

struct PlannedInput {
  std::string name;  ///< Empty for the FILEs, or standard input.
  bool is_lookup = false;
  std::vector<StoredInput> files{};
  Arguments arguments{};  ///< The command line's, with what --set says of this input.
  bool has_own_schema = false;
  /// If a capture of several inputs brought it: its number there, and how it was recorded.
  std::optional<std::size_t> recorded_number{};
  CaptureHeader recorded{};
  bool has_own_nulls = false;
};

struct InputPlan {
  std::vector<PlannedInput> inputs;  ///< In the order in which they were named. At least one is a stream.
  std::shared_ptr<PipeSet> pipes{};
  /// If the FILE is one capture of several inputs: the order of its events, and how many inputs it has.
  std::optional<StoredInput> order{};
  std::size_t recorded_inputs = 0;
  Time started = system_time();
};

/// `streams` are the names that the query reads, or none if there is no query. A topic stands for all its
/// partitions, or for `only_partition`. A pipe that has no byte by `patience` is taken for no capture of
/// several inputs. Throws OptionError and InputError.
InputPlan plan_inputs(const Arguments& arguments, const std::vector<std::string>& streams,
                      const PrepareFile& prepare = {}, const std::optional<StoredInput>& only_partition = {},
                      Deadline patience = kForever);

/// The place of the input that a query means by `stream`.
std::optional<std::size_t> find_stream(const InputPlan& plan, std::string_view stream);

/// Every file that the command line reads as input, with "-" for standard input.
std::vector<std::string> input_paths(const Arguments& arguments);

/// The names that --set is given and that no --input or --lookup has.
std::vector<std::string> names_with_no_file(const Arguments& arguments);

}  // namespace weir::cli
