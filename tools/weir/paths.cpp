#include "paths.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <vector>

#include "input/plan.hpp"
#include "io/bytes/errors.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

/// Equal for two names of one file. A file that does not exist yet has only its path.
struct Identity {
  dev_t device = 0;
  ino_t inode = 0;
  std::filesystem::path path{};

  bool operator==(const Identity&) const = default;
};

/// Absent for devices, pipes and topics, which may be shared.
std::optional<Identity> identity_of(const std::string& path, int standard_descriptor) {
  if (is_topic(path)) return std::nullopt;
  struct stat status {};
  if ((path == "-" ? ::fstat(standard_descriptor, &status) : ::stat(path.c_str(), &status)) == 0) {
    return S_ISREG(status.st_mode) ? std::optional{Identity{status.st_dev, status.st_ino}} : std::nullopt;
  }
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  Identity identity{.path = std::filesystem::weakly_canonical(absolute, error)};
  return error ? std::nullopt : std::optional{identity};
}

struct Use {
  std::optional<Identity> identity;
  std::string role;
};

void refuse_text_in_capture(const Arguments& arguments, std::string_view capture) {
  if (arguments.find(capture) != "-") return;
  const std::string mixing = "--" + std::string(capture) + " - would mix the capture with ";
  if (capture != "output" && prints_result(arguments))
    throw OptionError(mixing + "the rows: add --output FILE or --format none");
  for (const std::string_view option : kOptionsThatWrite) {
    if (option != capture && arguments.find(option) == "-")
      throw OptionError(mixing + "--" + std::string(option) + " -");
  }
}

void refuse_misused_topics(const Arguments& arguments, std::string_view capture) {
  for (const std::string_view option : kOptionsThatWrite) {
    if (is_topic(arguments.find(option).value_or("")) && (option != "output" || option == capture))
      throw OptionError("--" + std::string(option) +
                        " takes a file; only --output of 'weir run' can be a topic");
  }
  if (writes_to_topic(arguments) || std::ranges::any_of(input_paths(arguments), is_topic) ||
      arguments.has("group") || arguments.has("kafka") || arguments.has("kafka-config"))
    check_kafka_options(arguments);
}

}  // namespace

bool names_file(const std::string& name) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(name, error);
  return name != "-" && !is_topic(name) && (is_regular_file(status) || !exists(status));
}

bool prints_result(const Arguments& arguments) {
  return arguments.find("output").value_or("-") == "-" && arguments.find("format") != "none";
}

void refuse_overwrites(const Arguments& arguments, std::string_view capture) {
  refuse_text_in_capture(arguments, capture);
  refuse_misused_topics(arguments, capture);
  std::vector<Use> uses;
  for (const std::string& path : input_paths(arguments)) {
    uses.push_back({identity_of(path, STDIN_FILENO), path == "-" ? "standard input" : "the input " + path});
  }
  if (arguments.query) uses.push_back({identity_of(*arguments.query, STDIN_FILENO), "the query's file"});
  if (const auto path = arguments.find("kafka-config"))
    uses.push_back({identity_of(*path, STDIN_FILENO), "the file of --kafka-config"});

  const auto add_output = [&uses](const std::string& path, const std::string& role) {
    const std::optional<Identity> identity = identity_of(path, STDOUT_FILENO);
    const auto other = std::ranges::find(uses, identity, &Use::identity);
    if (identity && other != uses.end())
      throw OptionError(role + " is the same file as " + other->role + ", and would destroy it");
    uses.push_back({identity, role});
  };
  bool uses_standard_output = prints_result(arguments);
  for (const std::string_view option : kOptionsThatWrite) {
    const auto path = arguments.find(option);
    uses_standard_output |= path == "-";
    if (path && path != "-") add_output(*path, "--" + std::string(option) + " " + *path);
  }
  if (uses_standard_output) add_output("-", std::string(kStandardOutput));
}

}  // namespace weir::cli
