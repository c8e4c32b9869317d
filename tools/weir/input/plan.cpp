#include "input/plan.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/capture/split_capture.hpp"
#include "query/parse/diagnostics.hpp"
#include "settings.hpp"
#include "signals.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

struct Override {
  std::string name;
  std::string option;
  std::string value;
};

bool is_input_name(std::string_view name) {
  const auto fits = [](unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !name.empty() && std::ranges::all_of(name, fits);
}

/// An address is not quoted, since it may hold a password.
std::string but_not(const std::string& text) {
  return text.find("://") == text.npos ? ", not " + in_quotes(text) : "";
}

NamedPath parse_named_path(const std::string& option, const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  if (equals == text.npos || equals + 1 == text.size() || !is_input_name(name)) {
    throw OptionError("--" + option + " takes NAME=FILE, where NAME is what the query calls it" +
                      but_not(text));
  }
  return {name, option == "lookup", text.substr(equals + 1)};
}

Override parse_override(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::size_t dot = text.find('.');
  if (equals == text.npos || dot > equals || !is_input_name(text.substr(0, dot)))
    throw OptionError("--set takes NAME.OPTION=VALUE, such as quotes.time=ts" + but_not(text));
  Override set{text.substr(0, dot), text.substr(dot + 1, equals - dot - 1), text.substr(equals + 1)};
  std::vector<std::string> options;
  for (const OptionGroup& group : {kInputOptions, kTimeOptions}) {
    for (const OptionSpec& spec : group.options) options.emplace_back(spec.name);
  }
  if (std::ranges::count(options, set.option) == 0) {
    throw OptionError("--set " + set.name + ": an input has no option " + in_quotes(set.option) +
                      suggest(set.option, options, "options"));
  }
  return set;
}

std::vector<Override> overrides(const Arguments& arguments) {
  std::vector<Override> all;
  for (const auto& [option, value] : arguments.repeated) {
    if (option == "set") all.push_back(parse_override(value));
  }
  return all;
}

bool is_silent(StoredInput& file, Deadline deadline) {
  if (!file.live || file.log || file.messages || file.read_memory) return false;
  auto bytes = std::make_unique<Lookahead>(file.open());
  const Flow flow = bytes->look_further(deadline);
  file.give(std::move(bytes));
  return flow == Flow::idle;
}

class Planner {
 public:
  Planner(const Arguments& arguments, const std::optional<StoredInput>& only_partition, Deadline patience)
      : arguments_(arguments),
        only_partition_(only_partition),
        patience_(patience),
        format_(Settings(arguments).source.format) {}

  InputPlan plan(const std::vector<std::string>& streams, const PrepareFile& prepare) && {
    const std::vector<Override> sets = overrides(arguments_);
    gather_files(prepare);
    for (PlannedInput& input : plan_.inputs) {
      if (!input.name.empty()) pick_from_captures(input);
    }
    if (plan_.inputs.front().name.empty()) expand_captures();
    for (PlannedInput& input : plan_.inputs) {
      input.arguments = arguments_;
      if (input.is_lookup) input.arguments.options.erase("time");
    }
    for (const Override& set : sets) apply(set);
    if (!streams.empty()) match(streams);
    if (std::ranges::all_of(plan_.inputs, &PlannedInput::is_lookup))
      throw OptionError("the query reads only lookups, and needs a stream to join them with");
    return std::move(plan_);
  }

 private:
  PlannedInput* find(std::string_view name) {
    const auto found = std::ranges::find_if(
        plan_.inputs, [name](const PlannedInput& input) { return same_but_for_case(input.name, name); });
    return found == plan_.inputs.end() ? nullptr : &*found;
  }

  [[nodiscard]] std::string suggestion(std::string_view name) const {
    std::vector<std::string> names;
    for (const PlannedInput& input : plan_.inputs) {
      if (!input.name.empty()) names.push_back(input.name);
    }
    return names.empty() ? "; name one with --input NAME=FILE" : suggest(name, names, "inputs");
  }

  void gather_files(const PrepareFile& prepare) {
    const std::vector<NamedPath> paths = named_paths(arguments_);
    std::vector<std::string> file_paths = input_paths(arguments_);
    if (std::erase_if(file_paths, is_topic) > 0 && format_.value_or(InputFormat::jsonl) != InputFormat::jsonl)
      throw OptionError(
          "--input-format: the messages of a topic are JSON; --set can name another input's format");
    std::erase_if(file_paths,
                  [this](const std::string& path) { return arguments_.in_memory.contains(path); });
    StoredFiles files = find_files(file_paths, signal_descriptor());
    auto next_file = files.inputs.begin();
    plan_.pipes = files.pipes;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const auto& [name, is_lookup, path] = paths[i];
      PlannedInput* input = find(name);
      if (input == nullptr) input = &plan_.inputs.emplace_back(PlannedInput{name, is_lookup});
      if (input->is_lookup != is_lookup)
        throw OptionError(in_quotes(name) + " is both an --input and a --lookup");
      if (const auto table = arguments_.in_memory.find(path); table != arguments_.in_memory.end()) {
        input->files.push_back({.name = path, .open = {}, .read_memory = table->second});
        continue;
      }
      for (StoredInput& part : !is_topic(path)   ? std::vector{std::move(*next_file++)}
                               : only_partition_ ? std::vector{*only_partition_}
                                                 : open_topic(arguments_, path)) {
        if (prepare) prepare(i, part);
        input->files.push_back(std::move(part));
      }
    }
  }

  /// NAME=FILE, where that is a capture of several inputs, means the one of that name.
  void pick_from_captures(PlannedInput& input) const {
    for (StoredInput& file : input.files) {
      auto capture = file.live ? std::nullopt : split_capture(file, format_);
      if (!capture) continue;
      std::vector<std::string> names;
      for (const CaptureHeader& each : capture->header.inputs) names.push_back(each.name);
      const auto found = std::ranges::find_if(
          names, [&](const std::string& name) { return same_but_for_case(name, input.name); });
      if (found == names.end())
        throw OptionError(file.name + " has no input " + in_quotes(input.name) +
                          suggest(input.name, names, "inputs"));
      file = std::move(capture->inputs[found - names.begin()]);
    }
  }

  /// FILEs that are captures of several inputs stand for all of those, unless --input or --lookup has the
  /// name.
  void expand_captures() {
    std::vector<StoredInput>& files = plan_.inputs.front().files;
    if (patience_ != kForever && is_silent(files.front(), patience_)) return;
    auto first = split_capture(files.front(), format_);
    if (!first) return;
    std::vector<PlannedInput> brought;
    for (const CaptureHeader& input : first->header.inputs) {
      const std::size_t number = brought.size();
      brought.push_back(
          {input.name, input.is_lookup, {std::move(first->inputs[number])}, {}, false, number, input});
    }
    for (StoredInput& file : std::span(files).subspan(1)) {
      auto capture = split_capture(file, format_);
      if (!capture ||
          !std::ranges::equal(capture->header.inputs, brought, {}, &CaptureHeader::name, &PlannedInput::name))
        throw InputError(file.name + " does not have the same inputs as " + files.front().name);
      // A table that each day's capture repeats would otherwise match once for each day.
      for (std::size_t i = 0; i < brought.size(); ++i) {
        if (!brought[i].is_lookup) brought[i].files.push_back(std::move(capture->inputs[i]));
      }
    }
    if (files.size() == 1) plan_.order = std::move(first->order);
    plan_.recorded_inputs = brought.size();
    plan_.inputs.erase(plan_.inputs.begin());
    std::erase_if(brought, [this](const PlannedInput& input) { return find(input.name) != nullptr; });
    plan_.inputs.insert(plan_.inputs.begin(), brought.begin(), brought.end());
  }

  void apply(const Override& set) {
    PlannedInput* input = find(set.name);
    if (input == nullptr)
      throw OptionError("--set: there is no input " + in_quotes(set.name) + suggestion(set.name));
    if (input->is_lookup && set.option == "time")
      throw OptionError("--set " + set.name + ".time: a lookup has no time; use --input for a stream");
    if (set.option == "null") {
      if (!std::exchange(input->has_own_nulls, true))
        std::erase_if(input->arguments.repeated, [](const auto& option) { return option.first == "null"; });
      if (!set.value.empty()) input->arguments.repeated.emplace_back(set.option, set.value);
    } else if (set.value.empty()) {
      input->arguments.options.erase(set.option);
    } else {
      input->arguments.options[set.option] = set.value;
    }
    input->has_own_schema |= set.option == "schema";
  }

  void match(const std::vector<std::string>& streams) {
    std::vector<std::string> read;
    for (const std::string& stream : streams) {
      const std::optional<std::size_t> input = find_stream(plan_, stream);
      if (!input)
        throw OptionError("the query reads " + in_quotes(stream) + ", and no input has that name" +
                          suggestion(stream));
      read.push_back(plan_.inputs[*input].name);
    }
    const auto is_unread = [&](const PlannedInput& input) {
      return std::ranges::count(read, input.name) == 0;
    };
    for (const PlannedInput& input : plan_.inputs) {
      if (!is_unread(input) || input.recorded_number) continue;
      if (input.name.empty()) {
        throw OptionError("the query does not read " + input.files.front().name +
                          ", since --input or --lookup has each of its names");
      }
      throw OptionError((input.is_lookup ? "--lookup " : "--input ") + input.name +
                        ": the query reads nothing of that name" +
                        suggest(input.name, streams, "names that it reads"));
    }
    std::erase_if(plan_.inputs, is_unread);
  }

  const Arguments& arguments_;
  const std::optional<StoredInput>& only_partition_;
  Deadline patience_;
  std::optional<InputFormat> format_;
  InputPlan plan_;
};

}  // namespace

InputPlan plan_inputs(const Arguments& arguments, const std::vector<std::string>& streams,
                      const PrepareFile& prepare, const std::optional<StoredInput>& only_partition,
                      Deadline patience) {
  return Planner(arguments, only_partition, patience).plan(streams, prepare);
}

std::optional<std::size_t> find_stream(const InputPlan& plan, std::string_view stream) {
  std::optional<std::size_t> unnamed;
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    if (same_but_for_case(plan.inputs[i].name, stream)) return i;
    if (plan.inputs[i].name.empty()) unnamed = i;
  }
  return unnamed;
}

std::vector<NamedPath> named_paths(const Arguments& arguments) {
  std::vector<NamedPath> paths;
  paths.reserve(arguments.files.size() + arguments.repeated.size() + 1);
  for (const std::string& file : arguments.files) paths.push_back({"", false, file});
  for (const auto& [option, value] : arguments.repeated) {
    if (option == "input" || option == "lookup") paths.push_back(parse_named_path(option, value));
  }
  if (std::ranges::all_of(paths, &NamedPath::is_lookup)) paths.insert(paths.begin(), {"", false, "-"});
  return paths;
}

std::vector<std::string> input_paths(const Arguments& arguments) {
  std::vector<std::string> paths;
  for (NamedPath& named : named_paths(arguments)) paths.push_back(std::move(named.path));
  return paths;
}

std::vector<std::string> names_with_no_file(const Arguments& arguments) {
  std::vector<NamedPath> known = named_paths(arguments);
  std::vector<std::string> names;
  for (const Override& set : overrides(arguments)) {
    if (std::ranges::any_of(known,
                            [&](const NamedPath& path) { return same_but_for_case(path.name, set.name); }))
      continue;
    known.push_back({set.name, false, ""});
    names.push_back(set.name);
  }
  return names;
}

}  // namespace weir::cli
