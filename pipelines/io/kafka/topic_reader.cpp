#include "io/kafka/topic_reader.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/file_stream.hpp"
#include "io/kafka/topics.hpp"

namespace weir::detail {
namespace {

bool is_one_of(std::string_view value, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words,
                             [value](std::string_view word) { return same_but_for_case(value, word); });
}

KafkaProperties::Values reader_defaults() {
  constexpr int kFirstWithBackoff = 0x02020000;
  // The end of a partition is known only when a fetch comes back empty.
  KafkaProperties::Values defaults{{"auto.offset.reset", "error"}, {"fetch.wait.max.ms", "100"}};
  if (rd_kafka_version() >= kFirstWithBackoff) defaults.emplace("fetch.queue.backoff.ms", "10");
  return defaults;
}

}  // namespace

class TopicReader::Partition final : public MessageStream {
 public:
  Partition(std::shared_ptr<TopicReader> reader, int number)
      : MessageStream(number), reader_(std::move(reader)), queue_(rd_kafka_queue_new(client().get())) {
    constexpr std::uint64_t kRing = 1;
    rd_kafka_queue_io_event_enable(queue_.get(), reader_->bell_.get(), &kRing, sizeof kRing);
    reader_->open_.push_back(this);
  }

  ~Partition() override {
    std::erase(reader_->open_, this);
    rd_kafka_queue_io_event_enable(queue_.get(), -1, nullptr, 0);
    if (next_) rd_kafka_consume_stop(reader_->topic_.get(), partition());
  }

  std::uint64_t start(std::optional<std::uint64_t> line) override {
    if (next_) return first_line_;
    const std::int64_t offset = line ? static_cast<std::int64_t>(*line - 1) : first_offset();
    if (offset < 0) throw InputError(name() + " has no offset " + std::to_string(offset));
    if (rd_kafka_consume_start_queue(reader_->topic_.get(), partition(), offset, queue_.get()) != 0)
      throw InputError("cannot read " + name() + ": " + rd_kafka_err2str(rd_kafka_last_error()));
    next_ = offset;
    return first_line_ = static_cast<std::uint64_t>(offset) + 1;
  }

  [[nodiscard]] bool is_behind() const noexcept override { return !at_end_since_; }

 private:
  static constexpr std::size_t kMessagesAtOnce = 1024;

  [[nodiscard]] KafkaClient& client() const noexcept { return reader_->client_; }
  [[nodiscard]] std::string name() const {
    return reader_->address_.name() + ", partition " + std::to_string(partition());
  }

  [[nodiscard]] std::int64_t first_offset() const {
    const bool skips_old =
        is_one_of(client().context().properties.find("auto.offset.reset"), {"latest", "largest", "end"});
    std::optional<KafkaClient>& asker = reader_->asker_;
    if (!asker) asker.emplace(client().context(), client().brokers(), KafkaClient::Role{RD_KAFKA_CONSUMER});
    for (Retry retry(*asker, "give the offsets of " + reader_->address_.topic);;) {
      std::int64_t offset = skips_old ? RD_KAFKA_OFFSET_END : RD_KAFKA_OFFSET_BEGINNING;
      const rd_kafka_resp_err_t code = ask_leader(*asker, offset);
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return offset;
      retry.again(code);
    }
  }

  /// Turns the name of an end into its offset.
  rd_kafka_resp_err_t ask_leader(const KafkaClient& asker, std::int64_t& offset) const {
    const OwnedPartitions list(rd_kafka_topic_partition_list_new(1));
    auto& entry =
        *rd_kafka_topic_partition_list_add(list.get(), reader_->address_.topic.c_str(), partition());
    entry.offset = offset;
    const rd_kafka_resp_err_t code = rd_kafka_offsets_for_times(asker.get(), list.get(), Retry::kTurnMs);
    offset = entry.offset;
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR || offset >= 0) return code;
    return entry.err != RD_KAFKA_RESP_ERR_NO_ERROR ? entry.err : RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE;
  }

  /// Once the queues are full, librdkafka 2.0 fetches no more for up to a second, however soon they are
  /// emptied. Any request to the partition's leader ends that rest.
  void keep_fetching(std::size_t message_bytes) {
    const std::size_t room = std::min(reader_->most_messages_, reader_->most_bytes_ / message_bytes);
    const std::size_t queued = rd_kafka_queue_length(queue_.get());
    was_full_ |= queued + kMessagesAtOnce > room / 4 * 3;
    if (queued > room / 2 || !std::exchange(was_full_, false)) return;
    std::int64_t unused = RD_KAFKA_OFFSET_END;
    // The fetches for a partition that is at its end go on, and the request would wait behind one.
    if (std::ranges::all_of(reader_->open_, &Partition::is_behind)) ask_leader(client(), unused);
  }

  Flow fetch(std::string& lines, Deadline deadline) override {
    for (const std::size_t before = lines.size();;) {
      if (!failure_.empty()) throw InputError(failure_);
      if (has_ended_) return Flow::end;
      client().serve();
      std::array<rd_kafka_message_t*, kMessagesAtOnce> messages;  // NOLINT(*-member-init)
      const ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), 0, messages.data(), messages.size());
      for (rd_kafka_message_t* message : std::span(messages).first(std::max<ssize_t>(count, 0))) {
        if (failure_.empty() && !has_ended_) take(*message, lines);
        rd_kafka_message_destroy(message);
      }
      if (lines.size() > before) {
        keep_fetching((lines.size() - before) / count + 1);
        return Flow::data;
      }
      if (count > 0) continue;
      if (std::chrono::steady_clock::now() >= deadline) return Flow::idle;
      tell_if_awaited();
      if (!reader_->wait(deadline)) return Flow::interrupted;
    }
  }

  void take(const rd_kafka_message_t& message, std::string& lines) {
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) [[unlikely]] {
      return take_news(message, lines);
    }
    if (message.offset != *next_ && !pass_to(message.offset, lines)) [[unlikely]] {
      return;
    }
    const std::string_view text(static_cast<const char*>(message.payload), message.len);
    lines.append(text);
    // To JSON these are alike: space between values, and a fault within one.
    if (text.find('\n') != text.npos) [[unlikely]] {
      std::replace(lines.end() - std::ssize(text), lines.end(), '\n', '\r');
    }
    lines.push_back('\n');
    ++*next_;
    at_end_since_.reset();
  }

  /// Transactions and compaction leave offsets with no message.
  bool pass_to(std::int64_t offset, std::string& lines) {
    if (offset < *next_) {
      failure_ = name() + " went back from offset " + std::to_string(*next_) + " to " +
                 std::to_string(offset) + "; was the topic made anew?";
      return false;
    }
    lines.append(static_cast<std::size_t>(offset - *next_), '\n');
    next_ = offset;
    return true;
  }

  void take_news(const rd_kafka_message_t& news, std::string& lines) {
    if (news.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      if (!pass_to(news.offset, lines)) return;
      at_end_since_ = std::chrono::steady_clock::now();
      has_ended_ = reader_->stops_at_end_;
      return;
    }
    KafkaContext& context = client().context();
    const std::string cause =
        name() + ": " + context.properties.without_secrets(rd_kafka_message_errstr(&news));
    if (news.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      failure_ =
          name() + " does not have offset " + std::to_string(*next_) +
          ", which was to be read next: its messages were deleted, or the topic was made anew\n  (--kafka "
          "auto.offset.reset=earliest goes on without the deleted ones)";
    } else if (is_refusal(news.err)) {
      failure_ = cause;
    } else {
      context.report(cause + "; retrying");
    }
  }

  void tell_if_awaited() {
    constexpr std::chrono::seconds kLongWait{3};
    if (was_told_ || !at_end_since_ || std::chrono::steady_clock::now() < *at_end_since_ + kLongWait) return;
    was_told_ = std::ranges::any_of(reader_->open_, [this](const Partition* other) {
      return other != this && other->is_behind() && rd_kafka_queue_length(other->queue_.get()) > 0;
    });
    if (was_told_) {
      client().context().report(
          name() + " is quiet, and the merge by time holds back the others for it; --idle 1s would not");
    }
  }

  std::shared_ptr<TopicReader> reader_;
  OwnedQueue queue_;
  std::optional<std::int64_t> next_;  // The offset of the next line, once it has started.
  std::uint64_t first_line_ = 0;
  std::optional<Deadline> at_end_since_;
  bool has_ended_ = false;
  bool was_full_ = false;
  bool was_told_ = false;
  std::string failure_;  // Thrown once the lines before it have been given.
};

TopicReader::TopicReader(KafkaContext& context, TopicAddress address)
    : address_(std::move(address)),
      stops_at_end_(is_one_of(context.properties.find("enable.partition.eof"), {"true", "t", "1"})),
      bell_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      client_(context, address_.brokers,
              {.type = RD_KAFKA_CONSUMER,
               .defaults = reader_defaults(),
               .fixed = {{"enable.partition.eof", "true"},
                         {"enable.auto.commit", "false"},
                         {"enable.auto.offset.store", "false"}}}),
      topic_(client_.topic(address_.topic)),
      most_messages_(client_.setting("queued.min.messages")),
      most_bytes_(client_.setting("queued.max.messages.kbytes") * 1000) {
  if (!bell_) throw std::system_error(errno, std::generic_category(), "cannot make an eventfd");
}

int TopicReader::count_partitions() { return await_topic(client_, address_.topic); }

std::shared_ptr<MessageStream> TopicReader::open(int partition) {
  return std::make_shared<Partition>(shared_from_this(), partition);
}

bool TopicReader::wait(Deadline deadline) {
  constexpr std::chrono::milliseconds kLongestNap{100};  // Errors ring no bell.
  std::array<pollfd, 2> watched{{{bell_.get(), POLLIN, 0}, {client_.context().interrupt, POLLIN, 0}}};
  poll_until(watched, std::min(deadline, std::chrono::steady_clock::now() + kLongestNap));
  eventfd_t rings = 0;
  ::eventfd_read(bell_.get(), &rings);
  return watched[1].revents == 0;
}

}  // namespace weir::detail
