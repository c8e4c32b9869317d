// Finds topics, and makes them. All of this waits for the brokers, and throws KafkaError.
#pragma once

#include <string>

#include "io/kafka/address.hpp"
#include "io/kafka/client.hpp"

namespace weir::detail {

/// Waits until the topic exists. Returns the number of its partitions.
int await_topic(KafkaClient& client, const std::string& topic);

inline constexpr int kBrokersDefault = -1;

/// Makes it unless it exists, and returns the number of partitions that it has.
int ensure_topic(KafkaContext& context, const TopicAddress& address, int partitions,
                 const KafkaProperties::Values& settings = {});

}  // namespace weir::detail
