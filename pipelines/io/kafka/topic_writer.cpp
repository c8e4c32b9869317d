#include "io/kafka/topic_writer.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/limits.hpp"
#include "io/table/json_walker.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

/// Readers see a row this long after it is made, and the brokers are spared more transactions than that.
constexpr std::chrono::milliseconds kLaunchPeriod{100};
constexpr std::size_t kMostWaitingBytes = std::size_t{8} << 20U;

std::string_view take_line(std::string_view& lines) {
  const std::string_view line = lines.substr(0, lines.find('\n'));
  lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  return line;
}

std::uint64_t count_rows(std::string_view lines) { return std::ranges::count(lines, '\n') / 2; }

/// From the line that has a key's parts. One part is its bare text, and several are an array.
class KeySpeller {
 public:
  Sender::Bytes spell(std::string_view line) {
    if (line.empty()) return std::nullopt;
    padded_.assign(line).append(kPadding, '\0');
    if (!walker_.walk({padded_.data(), line.size()})) return std::nullopt;
    const std::span<const JsonMember> parts = walker_.members();
    if (parts.size() == 1) {
      const Cell part = parts.front().value;
      if (part.is_json_string()) return part.size == 0 ? "" : decode_cell(part, key_);
      return part.size == 0 ? Sender::Bytes{} : part.raw();
    }
    key_.clear();
    for (const JsonMember& member : parts) {
      const Cell part = member.value;
      const char* const quote = part.is_json_string() ? "\"" : "";
      key_.append(key_.empty() ? "[" : ",").append(quote);
      key_.append(part.size == 0 && !part.is_json_string() ? "null" : part.raw()).append(quote);
    }
    return key_ += ']';
  }

 private:
  JsonWalker walker_;
  std::string padded_;
  std::string key_;
};

}  // namespace

TopicWriter::TopicWriter(KafkaContext& context, TopicAddress address, std::shared_ptr<Ledger> ledger,
                         int keyless_partition)
    : address_(std::move(address)),
      ledger_(std::move(ledger)),
      sender_(ledger_ ? nullptr : std::make_unique<Sender>(context, address_.brokers)),
      keyless_partition_(keyless_partition),
      lines_(-1, address_.name()),
      sent_(ledger_ ? ledger_->rows() : 0) {
  lines_.mute();
  // This may come between the two lines of a row, so nothing is sent from here.
  lines_.observe([this](std::string_view lines) { waiting_ += lines; });
}

void TopicWriter::begin(std::span<const OutputColumn> columns, std::span<const std::size_t> key,
                        const OutputStyle& style) {
  std::vector<OutputColumn> parts;
  for (const std::size_t column : key)
    parts.push_back({std::to_string(parts.size()), columns[column].type, columns[column].slot});
  key_writer_ = parts.empty() ? nullptr : make_row_writer(lines_, parts, {OutputFormat::jsonl, style.time});
  row_writer_ = make_row_writer(lines_, columns, {OutputFormat::jsonl, style.time, style.meta});
}

void TopicWriter::write(const OutputRow& row) {
  if (rows_++ < sent_) return;
  key_writer_ ? key_writer_->write(row) : lines_.write("\n");
  row_writer_->write(row);
  if (holds_ || waiting_.size() < kMostWaitingBytes) return;
  next_launch_ = kNoWait;
  await_flight();
  flush();
}

void TopicWriter::flush() {
  lines_.flush();
  if (!holds_) released_bytes_ = waiting_.size();
  if (flight_.valid() && flight_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  await_flight();
  if (released_bytes_ > 0 && std::chrono::steady_clock::now() >= next_launch_) launch();
}

void TopicWriter::finish() {
  flush();
  await_flight();
  if (released_bytes_ > 0) launch();
  await_flight();
}

void TopicWriter::hold(bool holds) {
  WEIR_ASSERT(ledger_ != nullptr);
  holds_ = holds;
}

std::size_t TopicWriter::held_bytes() {
  lines_.flush();
  return holds_ ? waiting_.size() - std::max(saved_bytes_, released_bytes_) : 0;
}

void TopicWriter::save_unsent(Saver& saver) {
  lines_.flush();
  saver.put(std::min(rows_, sent_));
  saver.put_record([&] {
    saver.put_bytes(flying_.data(), flying_.size());
    saver.put_bytes(waiting_.data(), waiting_.size());
  });
  saved_bytes_ = waiting_.size();
}

void TopicWriter::load_unsent(Loader& saved) {
  WEIR_ASSERT(ledger_ != nullptr && rows_ == 0);
  rows_ = saved.get<std::uint64_t>();
  std::string_view lines = saved.text();
  Loader::require(lines.empty() || (lines.back() == '\n' && std::ranges::count(lines, '\n') % 2 == 0));
  if (sent_ < rows_) {
    throw CheckpointError("it has sent " + std::to_string(rows_) + " rows to " + address_.name() +
                          ", and Kafka has a record of " + std::to_string(sent_) +
                          "; was the topic of weir's state deleted?");
  }
  for (; rows_ < sent_ && !lines.empty(); ++rows_) {
    take_line(lines);
    take_line(lines);
  }
  rows_ += count_rows(lines);
  waiting_ = lines;
  saved_bytes_ = released_bytes_ = waiting_.size();
}

void TopicWriter::release_with(std::string checkpoint) {
  released_bytes_ = std::max(released_bytes_, saved_bytes_);
  if (checkpoint.empty() && released_bytes_ < kMostWaitingBytes) return flush();
  await_flight();
  launch(std::move(checkpoint));
}

void TopicWriter::await_flight() {
  if (failure_) std::rethrow_exception(failure_);
  if (!flight_.valid()) return;
  try {
    sent_ = flight_.get();
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  flying_.clear();
}

void TopicWriter::launch(std::string checkpoint) {
  WEIR_ASSERT(!flight_.valid() && flying_.empty());
  flying_.assign(waiting_, 0, released_bytes_);
  waiting_.erase(0, released_bytes_);
  saved_bytes_ -= std::min(saved_bytes_, std::exchange(released_bytes_, 0));
  next_launch_ = std::chrono::steady_clock::now() + kLaunchPeriod;
  flight_ =
      std::async(std::launch::async, [this, checkpoint = std::move(checkpoint)] { return send(checkpoint); });
}

std::uint64_t TopicWriter::send(std::string_view checkpoint) {
  const std::uint64_t rows = sent_ + count_rows(flying_);
  if (ledger_) {
    ledger_->commit(
        rows, [this](Sender& sender) { add_rows(sender); }, checkpoint);
  } else {
    sender_->send([this] { add_rows(*sender_); });
  }
  return rows;
}

void TopicWriter::add_rows(Sender& sender) const {
  KeySpeller speller;
  for (std::string_view lines = flying_; !lines.empty();) {
    const Sender::Bytes key = speller.spell(take_line(lines));
    sender.add(address_.topic, key ? Sender::kByKey : keyless_partition_, key, take_line(lines));
  }
}

}  // namespace weir::detail
