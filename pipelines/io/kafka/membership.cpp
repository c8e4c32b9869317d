#include "io/kafka/membership.hpp"

#include <span>
#include <utility>
#include <vector>

namespace weir::detail {

Membership::Membership(KafkaContext& context, const TopicAddress& address, const std::string& group,
                       Listener listener)
    : topic_(address.topic),
      group_(group),
      listener_(std::move(listener)),
      client_(context, address.brokers,
              {.type = RD_KAFKA_CONSUMER,
               // The partitions of a process that is killed stand still for as long as its session lasts.
               .defaults = {{"session.timeout.ms", "10000"}, {"heartbeat.interval.ms", "500"}},
               .fixed = {{"group.id", group}, {"enable.auto.commit", "false"}},
               .add_callbacks =
                   [](rd_kafka_conf_t* settings) {
                     rd_kafka_conf_set_rebalance_cb(settings, on_rebalance);
                     rd_kafka_conf_set_offset_commit_cb(settings, [](auto...) {});
                   },
               .owner = this}) {
  const OwnedPartitions topics(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(topics.get(), topic_.c_str(), RD_KAFKA_PARTITION_UA);
  if (const rd_kafka_resp_err_t code = rd_kafka_subscribe(client_.get(), topics.get()))
    context.fail("cannot join the group " + group + ": " + rd_kafka_err2str(code));
}

// Leaving spares the others the wait for our session to end, but is not worth waiting long for.
Membership::~Membership() {
  constexpr int kNapMs = 10;
  is_leaving_ = true;
  const OwnedQueue news(rd_kafka_queue_get_consumer(client_.get()));
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> error(
      rd_kafka_consumer_close_queue(client_.get(), news.get()));
  const Deadline give_up_at = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (!error && rd_kafka_consumer_closed(client_.get()) == 0 &&
         std::chrono::steady_clock::now() < give_up_at)
    rd_kafka_queue_poll_callback(news.get(), kNapMs);
}

void Membership::on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t news,
                              rd_kafka_topic_partition_list_t* list, void* opaque) {
  auto& self = KafkaClient::owner_of<Membership>(opaque);
  const bool gains = news == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  self.is_settled_ = gains;
  try {
    std::vector<int> partitions;
    for (const auto& entry : std::span(list->elems, list->cnt)) partitions.push_back(entry.partition);
    if (!self.is_leaving_ && !gains)
      self.listener_.give_up(partitions, rd_kafka_assignment_lost(handle) != 0);
    for (const int partition : partitions) {
      if (!self.is_leaving_ && gains) self.listener_.gain(partition);
    }
  } catch (...) {
    if (!self.failure_) self.failure_ = std::current_exception();
  }

  // The answer lets the group go on. It names no partition, since each is read from where its checkpoint
  // says.
  const OwnedPartitions none(rd_kafka_topic_partition_list_new(0));
  if (std::string_view(rd_kafka_rebalance_protocol(handle)) == "COOPERATIVE") {
    const Owned<rd_kafka_error_t, rd_kafka_error_destroy> ignored(
        gains ? rd_kafka_incremental_assign(handle, none.get())
              : rd_kafka_incremental_unassign(handle, none.get()));
  } else {
    rd_kafka_assign(handle, gains ? none.get() : nullptr);
  }
}

void Membership::poll() {
  client_.serve();
  while (const Owned<rd_kafka_message_t, rd_kafka_message_destroy> error{
      rd_kafka_consumer_poll(client_.get(), 0)}) {
    const std::string text = "the group " + group_ + ": " + rd_kafka_message_errstr(error.get());
    if (is_refusal(error->err) || error->err == RD_KAFKA_RESP_ERR__FATAL) client_.context().fail(text);
    client_.context().report(text + "; retrying");
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Membership::show_progress(int partition, std::int64_t offset) {
  const OwnedPartitions offsets(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(offsets.get(), topic_.c_str(), partition)->offset = offset;
  rd_kafka_commit(client_.get(), offsets.get(), 1);
}

}  // namespace weir::detail
