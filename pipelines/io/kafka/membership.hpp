// A place in a consumer group, through which Kafka says which partitions are ours. It fetches no messages.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string>

#include "io/kafka/address.hpp"
#include "io/kafka/client.hpp"

namespace weir::detail {

class Membership {
 public:
  struct Listener {
    std::function<void(int partition)> gain;
    /// No other member gets them until this returns, unless they are lost: then one may have them already.
    std::function<void(const std::vector<int>& partitions, bool are_lost)> give_up;
  };

  Membership(KafkaContext& context, const TopicAddress& address, const std::string& group, Listener listener);
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;
  /// Leaves the group, and calls the listener no more.
  ~Membership();

  /// Calls the listener if there is news. Throws what that does, and KafkaError.
  void poll();
  /// It has been told its share, which may be nothing, and no new sharing has begun.
  [[nodiscard]] bool is_settled() const noexcept { return is_settled_; }
  /// For tools that show a group's lag. Nothing relies on it, so a failure is ignored.
  void show_progress(int partition, std::int64_t offset);

 private:
  static void on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t news,
                           rd_kafka_topic_partition_list_t* list, void* opaque);

  std::string topic_;
  std::string group_;
  Listener listener_;
  std::exception_ptr failure_;
  bool is_settled_ = false;
  bool is_leaving_ = false;
  KafkaClient client_;
};

}  // namespace weir::detail
