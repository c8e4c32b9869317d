// Finds spellings that differ, and that as numbers would be one key.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace weir::detail {

class KeySpellings {
 public:
  using Pair = std::optional<std::pair<std::string, std::string>>;

  /// `is_exact` unless `value` is an integer that the double has rounded.
  void add(double value, bool is_exact, std::string_view text) {
    const auto known = first_.find(value);
    if (known == first_.end()) {
      if (first_.size() < kMostKeys) first_.try_emplace(value, text, is_exact);
      return;
    }
    Pair& pair = is_exact ? merged_ : merged_as_doubles_;
    if (!pair && known->second.first != text) pair.emplace(known->second.first, text);
  }

  void add(const KeySpellings& other) {
    if (!merged_) merged_ = other.merged_;
    if (!merged_as_doubles_) merged_as_doubles_ = other.merged_as_doubles_;
    for (const auto& [value, first] : other.first_) add(value, first.second, first.first);
  }

  [[nodiscard]] const Pair& merged(bool as_doubles) const noexcept {
    return merged_ || !as_doubles ? merged_ : merged_as_doubles_;
  }

 private:
  static constexpr std::size_t kMostKeys = 4096;

  std::map<double, std::pair<std::string, bool>> first_;
  Pair merged_;
  Pair merged_as_doubles_;
};

}  // namespace weir::detail
