// kafka://HOST:PORT/TOPIC
#pragma once

#include <string>
#include <string_view>

namespace weir::detail {

inline constexpr std::string_view kKafkaScheme = "kafka://";

inline bool is_topic(std::string_view path) noexcept { return path.starts_with(kKafkaScheme); }

struct TopicAddress {
  /// Throws OptionError.
  static TopicAddress parse(std::string_view text);

  [[nodiscard]] std::string name() const { return std::string(kKafkaScheme) + brokers + "/" + topic; }
  bool operator==(const TopicAddress&) const = default;

  std::string brokers;  ///< HOST:PORT, or several with commas.
  std::string topic;
};

/// Throws OptionError, naming `what`, unless Kafka would take it as the name of a topic.
void check_topic_name(std::string_view name, std::string_view what);

}  // namespace weir::detail
