// What the user tells librdkafka. Some of it is secret, so no message of ours quotes a value.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace weir::detail {

class KafkaProperties {
 public:
  using Values = std::map<std::string, std::string, std::less<>>;

  /// A KEY=VALUE on each line, or a comment. These two throw OptionError, and a later value wins.
  void add_file(const std::string& path);
  void add_option(std::string_view assignment);

  [[nodiscard]] const Values& values() const noexcept { return values_; }
  /// Empty if it was not given.
  [[nodiscard]] std::string_view find(std::string_view key) const;
  /// For whatever librdkafka or a broker says.
  [[nodiscard]] std::string without_secrets(std::string text) const;

 private:
  void add(std::string_view assignment, const std::string& place, bool may_name_unknown);

  Values values_;
  std::vector<std::string> secrets_;  // The longest first, since one may hold another.
};

}  // namespace weir::detail
