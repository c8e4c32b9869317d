// The partitions of a topic as streams of text, each read from an offset of its own, on one thread.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "io/bytes/descriptor.hpp"
#include "io/kafka/address.hpp"
#include "io/kafka/client.hpp"
#include "io/source/message_stream.hpp"

namespace weir::detail {

class TopicReader : public std::enable_shared_from_this<TopicReader> {
 public:
  /// Waits for nothing.
  TopicReader(KafkaContext& context, TopicAddress address);

  /// Waits until the topic exists. Throws KafkaError.
  int count_partitions();
  /// Once at a time for each. It ends with the partition if the user set enable.partition.eof.
  std::shared_ptr<MessageStream> open(int partition);
  /// Until some partition may have more, the interrupt comes, or the deadline passes. False at the interrupt.
  bool wait(Deadline deadline);

  [[nodiscard]] const TopicAddress& address() const noexcept { return address_; }
  [[nodiscard]] bool stops_at_end() const noexcept { return stops_at_end_; }

 private:
  class Partition;

  TopicAddress address_;
  bool stops_at_end_;
  OwnedDescriptor bell_;  // librdkafka rings it when an empty queue gets something.
  KafkaClient client_;
  OwnedTopic topic_;
  std::size_t most_messages_;  // In a partition's queue, like the next.
  std::size_t most_bytes_;
  std::optional<KafkaClient> asker_;  // On the other connections, a question would wait behind a fetch.
  std::vector<const Partition*> open_;
};

}  // namespace weir::detail
