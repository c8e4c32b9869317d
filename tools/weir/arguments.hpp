// A command line after it is split up, and before its values are understood.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weir::detail {
class TypedReader;
struct SourceOptions;
}  // namespace weir::detail

namespace weir::cli {

using namespace detail;

struct Arguments {
  std::optional<std::string> query;
  std::vector<std::string> files;
  /// Only those that were given, by name without the dashes. A flag's value is "true" or "false".
  std::map<std::string, std::string, std::less<>> options;
  /// The options that may be given many times, each with its value, in their order.
  std::vector<std::pair<std::string, std::string>> repeated;
  /// For a run within a host: the paths that stand for tables in its memory, as in StoredInput.
  std::map<std::string, std::function<std::unique_ptr<TypedReader>(const SourceOptions&)>> in_memory;
  bool sorts_tables = true;  ///< Those, by time, if the query uses time.

  [[nodiscard]] bool has(std::string_view name) const {
    return options.contains(name) ||
           std::ranges::any_of(repeated, [name](const auto& each) { return each.first == name; });
  }
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::nullopt : std::optional{found->second};
  }
};

}  // namespace weir::cli
