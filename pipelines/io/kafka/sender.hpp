// Sends batches of messages, each in a transaction if it has an id for that.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/kafka/client.hpp"

namespace weir::detail {

/// The brokers no longer take this sender's transactions, and the last may or may not have been committed.
/// Another sender has its id, or it was out of touch for too long.
class Fenced : public KafkaError {
 public:
  using KafkaError::KafkaError;
};

/// For one thread at a time. The operations wait for the brokers, and throw KafkaError.
class Sender {
 public:
  using Bytes = std::optional<std::string_view>;
  static constexpr int kByKey = RD_KAFKA_PARTITION_UA;

  /// An id fences every earlier sender that had it, and ends the transaction that one left open.
  Sender(KafkaContext& context, const std::string& brokers, const std::string& transactional_id = {});

  /// Returns once all that `add_all` adds is committed. That is called again if a transaction is aborted.
  void send(const std::function<void()>& add_all);
  void add(const std::string& topic, int partition, Bytes key, Bytes value);

  /// Of the last message to be delivered.
  [[nodiscard]] std::int64_t last_offset() const noexcept { return last_offset_; }
  /// A size of value that is well within message.max.bytes.
  [[nodiscard]] std::size_t safe_bytes() const;

 private:
  static void on_delivery(rd_kafka_t* handle, const rd_kafka_message_t* message, void* opaque);
  /// False if the transaction has to be aborted.
  bool complete(Retry& retry, const std::function<rd_kafka_error_t*(rd_kafka_t*, int)>& step);
  [[noreturn]] void fail_to_deliver() const;

  bool has_transactions_;
  std::int64_t last_offset_ = -1;
  rd_kafka_resp_err_t undelivered_ = RD_KAFKA_RESP_ERR_NO_ERROR;  // The cause, in this batch,
  std::string undelivered_to_;                                    // and the topic.
  KafkaClient client_;
  std::map<std::string, OwnedTopic> topics_;
};

}  // namespace weir::detail
