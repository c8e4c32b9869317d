#include "io/kafka/sender.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

KafkaProperties::Values sender_settings(const std::string& transactional_id) {
  // No message times out, unless its transaction does.
  KafkaProperties::Values settings{
      {"enable.idempotence", "true"}, {"delivery.report.only.error", "false"}, {"message.timeout.ms", "0"}};
  if (!transactional_id.empty()) settings.emplace("transactional.id", transactional_id);
  return settings;
}

}  // namespace

Sender::Sender(KafkaContext& context, const std::string& brokers, const std::string& transactional_id)
    : has_transactions_(!transactional_id.empty()),
      client_(context, brokers,
              {.type = RD_KAFKA_PRODUCER,
               // Rows with no key keep their order, since they share a partition.
               .defaults = {{"partitioner", "consistent"}},
               .fixed = sender_settings(transactional_id),
               .add_callbacks =
                   [](rd_kafka_conf_t* settings) { rd_kafka_conf_set_dr_msg_cb(settings, on_delivery); },
               .owner = this}) {
  if (!has_transactions_) return;
  Retry retry(client_, "begin transactions");
  if (!complete(retry, rd_kafka_init_transactions)) throw Fenced("transactions could not begin");
}

void Sender::on_delivery(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* opaque) {
  auto& sender = KafkaClient::owner_of<Sender>(opaque);
  if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    sender.last_offset_ = message->offset;
  } else if (sender.undelivered_ == RD_KAFKA_RESP_ERR_NO_ERROR || is_refusal(message->err)) {
    sender.undelivered_ = message->err;
    sender.undelivered_to_ = rd_kafka_topic_name(message->rkt);
  }
}

void Sender::send(const std::function<void()>& add_all) {
  Retry retry(client_, "take the messages", Retry::kGrace);
  if (!has_transactions_) {
    add_all();
    while (const rd_kafka_resp_err_t code = rd_kafka_flush(client_.get(), Retry::kTurnMs)) retry.again(code);
    if (undelivered_ != RD_KAFKA_RESP_ERR_NO_ERROR) fail_to_deliver();
    return;
  }
  for (;; retry.again("the transaction was aborted")) {
    undelivered_ = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (complete(retry, [](rd_kafka_t* handle, int) { return rd_kafka_begin_transaction(handle); })) {
      add_all();
      const bool is_whole = undelivered_ == RD_KAFKA_RESP_ERR_NO_ERROR;
      if (is_whole && complete(retry, rd_kafka_commit_transaction)) return;
    }
    if (!complete(retry, rd_kafka_abort_transaction)) throw Fenced("a transaction could not be aborted");
    if (is_refusal(undelivered_) || undelivered_ == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
      fail_to_deliver();
  }
}

bool Sender::complete(Retry& retry, const std::function<rd_kafka_error_t*(rd_kafka_t*, int)>& step) {
  while (const Owned<rd_kafka_error_t, rd_kafka_error_destroy> error{step(client_.get(), Retry::kTurnMs)}) {
    const rd_kafka_resp_err_t code = rd_kafka_error_code(error.get());
    const std::string cause =
        client_.context().properties.without_secrets(rd_kafka_error_string(error.get()));
    if (is_refusal(code) && !is_refusal(undelivered_)) throw KafkaError(client_.brokers() + ": " + cause);
    if (rd_kafka_error_txn_requires_abort(error.get()) != 0) return false;
    if (rd_kafka_error_is_retriable(error.get()) == 0) throw Fenced(cause);
    retry.again(rd_kafka_err2str(code));
  }
  return true;
}

void Sender::add(const std::string& topic, int partition, Bytes key, Bytes value) {
  OwnedTopic& handle = topics_[topic];
  if (!handle) handle = client_.topic(topic);
  const std::string_view key_bytes = key.value_or(std::string_view{});
  const std::string_view bytes = value.value_or(std::string_view{});
  // Nothing may follow a hole.
  for (std::optional<Retry> retry; undelivered_ == RD_KAFKA_RESP_ERR_NO_ERROR;) {
    if (rd_kafka_produce(handle.get(), partition, RD_KAFKA_MSG_F_COPY, const_cast<char*>(bytes.data()),
                         bytes.size(), key_bytes.data(), key_bytes.size(), nullptr) == 0)
      return;
    if (const rd_kafka_resp_err_t code = rd_kafka_last_error(); code != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      undelivered_ = code;
      undelivered_to_ = topic;
      return;
    }
    if (!retry) retry.emplace(client_, "take the messages", Retry::kGrace);
    if (rd_kafka_poll(client_.get(), Retry::kTurnMs) == 0) retry->again(RD_KAFKA_RESP_ERR__QUEUE_FULL);
  }
}

void Sender::fail_to_deliver() const {
  const bool is_large = undelivered_ == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE;
  client_.context().fail(
      "cannot write to the topic " + undelivered_to_ + ": " + rd_kafka_err2str(undelivered_) +
      (is_large ? "; see the topic's max.message.bytes, and --kafka message.max.bytes=N" : ""));
}

std::size_t Sender::safe_bytes() const {
  constexpr std::size_t kMost = std::size_t{512} << 10U;
  return std::min(kMost, client_.setting("message.max.bytes") / 2);
}

}  // namespace weir::detail
