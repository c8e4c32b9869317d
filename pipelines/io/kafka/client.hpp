// A handle of librdkafka's, and the way in which every wait for a broker is retried, reported and ended.
#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#include "io/bytes/byte_stream.hpp"
#include "io/kafka/properties.hpp"

namespace weir::detail {

/// Something that no retry would mend. The message holds no secret.
class KafkaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The interrupt came while something was waited for that leaves nothing undone.
class KafkaInterrupted : public KafkaError {
 public:
  using KafkaError::KafkaError;
};

template <auto destroy>
struct Destroyer {
  void operator()(auto* object) const noexcept { destroy(object); }
};
template <class Object, auto destroy>
using Owned = std::unique_ptr<Object, Destroyer<destroy>>;

using OwnedTopic = Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>;
using OwnedQueue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using OwnedPartitions = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

/// What all the clients of a run share. It outlives them.
class KafkaContext {
 public:
  /// `warn` is called from any thread, one at a time. `interrupt_fd` is as in SourceOptions.
  KafkaContext(KafkaProperties given, std::function<void(const std::string&)> warn, int interrupt_fd)
      : properties(std::move(given)), interrupt(interrupt_fd), warn_(std::move(warn)) {}

  /// Says nothing if there was news of the same `subject` in the last ten seconds.
  void report(const std::string& subject, const std::string& text);
  void report(const std::string& text) { report(text, text); }
  [[noreturn]] void fail(const std::string& text) const {
    throw KafkaError(properties.without_secrets(text));
  }

  const KafkaProperties properties;
  const int interrupt;

 private:
  std::function<void(const std::string&)> warn_;
  std::mutex mutex_;
  std::map<std::string, Deadline> quiet_until_;
};

class KafkaClient {
 public:
  struct Role {
    rd_kafka_type_t type;
    KafkaProperties::Values defaults{};  ///< The user's properties come after these,
    KafkaProperties::Values fixed{};     ///< and before these.
    std::function<void(rd_kafka_conf_t*)> add_callbacks{};
    void* owner = nullptr;  ///< For those callbacks: see `owner_of`.
  };

  /// Throws OptionError.
  KafkaClient(KafkaContext& context, std::string brokers, const Role& role);
  KafkaClient(const KafkaClient&) = delete;
  KafkaClient& operator=(const KafkaClient&) = delete;
  ~KafkaClient();

  /// From what librdkafka gives a callback as `opaque`.
  template <class Owner>
  static Owner& owner_of(void* opaque) noexcept {
    return *static_cast<Owner*>(static_cast<KafkaClient*>(opaque)->owner_);
  }

  /// Runs the callbacks that are due. Throws KafkaError if the brokers have turned its credentials down.
  void serve(int wait_ms = 0);
  [[nodiscard]] OwnedTopic topic(const std::string& name) const;

  /// The value in force of a property that is a number.
  [[nodiscard]] std::size_t setting(const char* key) const;
  [[nodiscard]] rd_kafka_t* get() const noexcept { return handle_; }
  [[nodiscard]] KafkaContext& context() const noexcept { return context_; }
  [[nodiscard]] const std::string& brokers() const noexcept { return brokers_; }

 private:
  static void on_log(const rd_kafka_t* handle, int level, const char* facility, const char* text);
  static void on_error(rd_kafka_t* handle, int code, const char* text, void* opaque);

  KafkaContext& context_;
  std::string brokers_;
  void* owner_;
  std::string refusal_;
  rd_kafka_t* handle_ = nullptr;
};

/// One thing that is tried until it works.
class Retry {
 public:
  /// How long each try may wait.
  static constexpr int kTurnMs = 1000;
  /// Rows that are on their way get this long after an interrupt.
  static constexpr std::chrono::seconds kGrace{10};

  /// `goal` follows "waiting for HOST:PORT to".
  Retry(KafkaClient& client, std::string goal, std::chrono::seconds grace = {})
      : client_(client), goal_(std::move(goal)), grace_(grace) {}

  /// After a try that failed. Throws KafkaError once it is interrupted.
  void again(const std::string& cause);
  /// The same, unless the error is one that will not pass.
  void again(rd_kafka_resp_err_t code);

 private:
  KafkaClient& client_;
  std::string goal_;
  std::chrono::seconds grace_;
  Deadline began_ = std::chrono::steady_clock::now();
  Deadline tried_ = began_;
  Deadline give_up_at_ = kForever;
};

/// Whether the brokers refuse something for good: for want of a right, or for what it is.
bool is_refusal(rd_kafka_resp_err_t code) noexcept;

}  // namespace weir::detail
