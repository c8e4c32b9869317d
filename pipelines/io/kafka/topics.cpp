#include "io/kafka/topics.hpp"

#include <array>

namespace weir::detail {
namespace {

/// 0 if there is no such topic.
int count_partitions(KafkaClient& client, const std::string& name, Retry& retry) {
  const OwnedTopic topic = client.topic(name);
  for (;;) {
    const rd_kafka_metadata_t* answer = nullptr;
    rd_kafka_resp_err_t code = rd_kafka_metadata(client.get(), 0, topic.get(), &answer, Retry::kTurnMs);
    const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> owned(answer);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
      code = answer->topic_cnt == 1 ? answer->topics->err : RD_KAFKA_RESP_ERR__PARTIAL;
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return answer->topics->partition_cnt;
      if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return 0;
    }
    retry.again(code);
  }
}

rd_kafka_resp_err_t create_topic(KafkaClient& client, const std::string& name, int partitions,
                                 const KafkaProperties::Values& settings, Retry& retry) {
  std::array<char, 512> cause{};
  const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> topic(
      rd_kafka_NewTopic_new(name.c_str(), partitions, kBrokersDefault, cause.data(), cause.size()));
  if (!topic) client.context().fail("cannot create the topic " + name + ": " + cause.data());
  for (const auto& [key, value] : settings)
    rd_kafka_NewTopic_set_config(topic.get(), key.c_str(), value.c_str());
  const OwnedQueue answers(rd_kafka_queue_new(client.get()));
  rd_kafka_NewTopic_t* topics = topic.get();
  rd_kafka_CreateTopics(client.get(), &topics, 1, nullptr, answers.get());
  for (;; retry.again(RD_KAFKA_RESP_ERR__TIMED_OUT)) {
    const Owned<rd_kafka_event_t, rd_kafka_event_destroy> answer(
        rd_kafka_queue_poll(answers.get(), Retry::kTurnMs));
    if (!answer) continue;
    if (const rd_kafka_resp_err_t code = rd_kafka_event_error(answer.get())) return code;
    std::size_t count = 0;
    const auto** results =
        rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(answer.get()), &count);
    return count == 1 ? rd_kafka_topic_result_error(*results) : RD_KAFKA_RESP_ERR__PARTIAL;
  }
}

}  // namespace

int await_topic(KafkaClient& client, const std::string& topic) {
  for (Retry retry(client, "show the topic " + topic);; retry.again("it does not exist yet")) {
    if (const int partitions = count_partitions(client, topic, retry)) return partitions;
  }
}

int ensure_topic(KafkaContext& context, const TopicAddress& address, int partitions,
                 const KafkaProperties::Values& settings) {
  KafkaClient client(context, address.brokers, {RD_KAFKA_CONSUMER});
  Retry finding(client, "show the topic " + address.topic);
  if (const int found = count_partitions(client, address.topic, finding)) return found;
  for (Retry retry(client, "create the topic " + address.topic);;) {
    const rd_kafka_resp_err_t code = create_topic(client, address.topic, partitions, settings, retry);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR || code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) break;
    retry.again(code);
  }
  return await_topic(client, address.topic);
}

}  // namespace weir::detail
