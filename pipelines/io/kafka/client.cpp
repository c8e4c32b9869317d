#include "io/kafka/client.hpp"

#include <syslog.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>
#include <utility>

#include "io/bytes/errors.hpp"
#include "io/bytes/file_stream.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {

void KafkaContext::report(const std::string& subject, const std::string& text) {
  constexpr std::chrono::seconds kQuiet{10};
  const Deadline now = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex_);
  std::erase_if(quiet_until_, [now](const auto& entry) { return entry.second <= now; });
  if (quiet_until_.try_emplace(subject, now + kQuiet).second) warn_(properties.without_secrets(text));
}

KafkaClient::KafkaClient(KafkaContext& context, std::string brokers, const Role& role)
    : context_(context), brokers_(std::move(brokers)), owner_(role.owner) {
  const KafkaProperties::Values defaults{{"client.id", "weir"}, {"reconnect.backoff.max.ms", "1000"}};
  // A topic that is made by being asked about would have the broker's number of partitions.
  const KafkaProperties::Values fixed{{"metadata.broker.list", brokers_},
                                      {"allow.auto.create.topics", "false"},
                                      {"log.thread.name", "false"}};
  KafkaProperties::Values given = context.properties.values();
  for (const char* ours : {"group.id", "transactional.id", "log.queue"}) given.erase(ours);

  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> settings(rd_kafka_conf_new());
  std::array<char, 512> cause{};
  for (const auto* values : {&defaults, &role.defaults, &std::as_const(given), &fixed, &role.fixed}) {
    for (const auto& [key, value] : *values) {
      if (rd_kafka_conf_set(settings.get(), key.c_str(), value.c_str(), cause.data(), cause.size()) != 0)
        throw OptionError("librdkafka " + std::string(rd_kafka_version_str()) + " cannot set " + key);
    }
  }
  rd_kafka_conf_set_opaque(settings.get(), this);
  rd_kafka_conf_set_log_cb(settings.get(), on_log);
  rd_kafka_conf_set_error_cb(settings.get(), on_error);
  if (role.add_callbacks) role.add_callbacks(settings.get());
  handle_ = rd_kafka_new(role.type, settings.get(), cause.data(), cause.size());
  if (handle_ == nullptr)
    throw OptionError(context.properties.without_secrets("librdkafka: " + std::string(cause.data())));
  static_cast<void>(settings.release());  // The handle has it now.
}

KafkaClient::~KafkaClient() { rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); }

void KafkaClient::on_log(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
  const KafkaClient& client = *static_cast<KafkaClient*>(rd_kafka_opaque(handle));
  const std::string kind = facility;
  const std::string message = "kafka: " + std::string(text);
  if (!client.context_.properties.find("debug").empty()) return client.context_.report(message);
  // One set of properties serves consumers and producers, and each warns of the other's. The rest are either
  // harmless or come back from a call, whose caller knows what they mean.
  constexpr std::string_view kUntold[] = {"CONFWARN", "GETPID", "ADDPARTS", "TXNERR", "FATAL", "COMMITFAIL"};
  if (level > LOG_WARNING || std::ranges::count(kUntold, kind) > 0) return;
  client.context_.report(client.brokers_ + kind, message + (kind == "FAIL" ? "; retrying" : ""));
}

// The other errors pass, and have been logged.
void KafkaClient::on_error(rd_kafka_t* /*handle*/, int code, const char* text, void* opaque) {
  // A connection that drops during the exchange has this code too.
  const bool is_refused = code == RD_KAFKA_RESP_ERR__AUTHENTICATION &&
                          std::string_view(text).find("Broker transport failure") == std::string_view::npos;
  if (is_refused) static_cast<KafkaClient*>(opaque)->refusal_ = text;
}

void KafkaClient::serve(int wait_ms) {
  rd_kafka_poll(handle_, wait_ms);
  if (!refusal_.empty()) context_.fail(refusal_);
}

OwnedTopic KafkaClient::topic(const std::string& name) const {
  OwnedTopic topic(rd_kafka_topic_new(handle_, name.c_str(), nullptr));
  if (!topic) context_.fail("cannot use the topic " + name + ": " + rd_kafka_err2str(rd_kafka_last_error()));
  return topic;
}

std::size_t KafkaClient::setting(const char* key) const {
  std::array<char, 32> digits{};
  std::size_t size = digits.size();
  rd_kafka_conf_get(rd_kafka_conf(handle_), key, digits.data(), &size);
  return std::strtoull(digits.data(), nullptr, 10);
}

void Retry::again(const std::string& cause) {
  constexpr std::chrono::milliseconds kLeastTurn{50};
  constexpr std::chrono::seconds kUsualWait{3};
  client_.serve();
  std::this_thread::sleep_until(tried_ + kLeastTurn);
  tried_ = std::chrono::steady_clock::now();
  const std::string waiting = "waiting for " + client_.brokers() + " to " + goal_;
  KafkaContext& context = client_.context();
  if (is_interrupted(context.interrupt)) give_up_at_ = std::min(give_up_at_, tried_ + grace_);
  if (tried_ >= give_up_at_) {
    const std::string message = "stopped while " + waiting + " (" + cause + ")";
    grace_.count() == 0 ? throw KafkaInterrupted(message) : throw KafkaError(message);
  }
  if (tried_ >= began_ + kUsualWait)
    context.report(waiting, "still " + waiting + " (" + cause + "); retrying");
}

void Retry::again(rd_kafka_resp_err_t code) {
  WEIR_ASSERT(code != RD_KAFKA_RESP_ERR_NO_ERROR);
  if (is_refusal(code))
    client_.context().fail(client_.brokers() + " refuses to " + goal_ + " (" + rd_kafka_err2str(code) + ")");
  again(rd_kafka_err2str(code));
}

bool is_refusal(rd_kafka_resp_err_t code) noexcept {
  switch (code) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
    case RD_KAFKA_RESP_ERR_INVALID_PARTITIONS:
    case RD_KAFKA_RESP_ERR_INVALID_REQUEST:
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_VERSION:
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED: return true;
    default: return false;
  }
}

}  // namespace weir::detail
