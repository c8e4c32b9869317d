#include "io/kafka/ledger.hpp"

#include <charconv>
#include <map>

#include "io/kafka/topics.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

std::string piece_name(std::uint64_t number) { return "checkpoint/" + std::to_string(number); }

}  // namespace

int LedgerPlace::prepare(KafkaContext& context, const TopicAddress& address, int partitions) {
  // A new owner reads all that is not compacted yet, and the newest segment never is.
  return ensure_topic(
      context, address, partitions,
      {{"cleanup.policy", "compact"}, {"segment.bytes", "16777216"}, {"max.message.bytes", "2097152"}});
}

Ledger::Ledger(KafkaContext& context, LedgerPlace place, Rivals rivals)
    : context_(context), place_(std::move(place)), rivals_(rivals) {
  claim();
}

// Where a reader of committed messages finds the end depends on transactions that are still being settled. A
// message of our own is surely behind all that earlier owners committed.
void Ledger::claim() {
  sender_ =
      std::make_unique<Sender>(context_, place_.address.brokers, place_.address.topic + "/" + place_.owner);
  sender_->send([this] { put("claim", ""); });
  read_through(sender_->last_offset());
}

void Ledger::read_through(std::int64_t last_offset) {
  KafkaClient client(context_, place_.address.brokers,
                     {.type = RD_KAFKA_CONSUMER,
                      .fixed = {{"isolation.level", "read_committed"},
                                {"auto.offset.reset", "earliest"},
                                {"enable.partition.eof", "false"},
                                {"fetch.wait.max.ms", "20"},
                                {"fetch.error.backoff.ms", "50"}}});
  const OwnedTopic topic = client.topic(place_.address.topic);
  const auto stop = [this](rd_kafka_topic_t* started) { rd_kafka_consume_stop(started, place_.partition); };
  if (rd_kafka_consume_start(topic.get(), place_.partition, RD_KAFKA_OFFSET_BEGINNING) != 0)
    context_.fail("cannot read " + place_.address.name() + ": " + rd_kafka_err2str(rd_kafka_last_error()));
  const std::unique_ptr<rd_kafka_topic_t, decltype(stop)> reading(topic.get(), stop);

  const std::string prefix = place_.owner + "/";
  std::map<std::string, std::string> latest;
  Retry retry(client, "give all of " + place_.address.topic);
  for (std::int64_t offset = -1; offset < last_offset;) {
    const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message(
        rd_kafka_consume(topic.get(), place_.partition, Retry::kTurnMs));
    if (!message || message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      retry.again(message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT);
      continue;
    }
    offset = message->offset;
    const std::string_view key(static_cast<const char*>(message->key), message->key_len);
    if (key.starts_with(prefix)) {
      latest[std::string(key.substr(prefix.size()))] =
          std::string_view(static_cast<const char*>(message->payload), message->len);
    }
  }

  const std::string& digits = latest.try_emplace("rows", "0").first->second;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), rows_);
  if (error != std::errc{} || end != digits.data() + digits.size())
    context_.fail(place_.address.name() + " is damaged: " + prefix + "rows is not a number");
  found_.clear();
  for (pieces_ = 0; !latest[piece_name(pieces_)].empty(); ++pieces_) found_ += latest[piece_name(pieces_)];
}

void Ledger::put(const std::string& name, Sender::Bytes value) {
  sender_->add(place_.address.topic, place_.partition, place_.owner + "/" + name, value);
}

std::uint64_t Ledger::put_checkpoint(std::string_view checkpoint) {
  const std::size_t most = sender_->safe_bytes();
  std::uint64_t pieces = 0;
  for (; pieces * most < checkpoint.size(); ++pieces)
    put(piece_name(pieces), checkpoint.substr(pieces * most, most));
  for (std::uint64_t stale = pieces; stale < pieces_; ++stale) put(piece_name(stale), std::nullopt);
  return pieces;
}

void Ledger::commit(std::uint64_t rows, const std::function<void(Sender&)>& add_rows,
                    std::string_view checkpoint) {
  WEIR_ASSERT(rows >= rows_);
  for (const std::uint64_t before = rows_;;) {
    try {
      std::uint64_t pieces = pieces_;
      sender_->send([&] {
        if (add_rows) add_rows(*sender_);
        put("rows", std::to_string(rows));
        if (!checkpoint.empty()) pieces = put_checkpoint(checkpoint);
      });
      rows_ = rows;
      pieces_ = pieces;
      return;
    } catch (const Fenced& fenced) {
      if (rivals_ == Rivals::group) throw;
      context_.report(std::string("a transaction was lost (") + fenced.what() + "); retrying");
    }
    claim();
    if (rows_ == rows) return;
    if (rows_ != before)
      context_.fail("another process is sending this run's rows, from a copy of its --state");
  }
}

}  // namespace weir::detail
