#include "io/capture/split_capture.hpp"

#include <deque>
#include <exception>
#include <utility>

#include "io/bytes/encoding.hpp"
#include "io/capture/capture_reader.hpp"
#include "io/source/content.hpp"

namespace weir::detail {
namespace {

/// The bytes of one part that are yet to be read.
struct PartQueue {
  std::deque<std::string> pieces;
  std::uint64_t blocks = 0;

  void add(BlockKind kind, std::string block) {
    seal_block(block, kind, blocks++);
    pieces.push_back(std::move(block));
  }
};

/// Hands each block to the part that it belongs to. Parts have the numbers that the file gives its inputs.
class Splitter {
 public:
  Splitter(StoredInput stored, CaptureHeader header)
      : stored_(std::move(stored)), header_(std::move(header)), queues_(header_.inputs.size() + 1) {}

  /// Before the first `pass_block`.
  std::shared_ptr<PartQueue> subscribe(std::size_t part) {
    CaptureHeader own = part == kOrderInput ? header_ : header_.inputs[part - 1];
    own.inputs.clear();
    own.settings = header_.settings;
    std::string block;
    begin_block(block);
    encode_header(own, block);
    auto queue = std::make_shared<PartQueue>();
    queue->pieces.push_back(capture_preamble());
    queue->add(BlockKind::header, std::move(block));
    queues_[part] = queue;
    return queue;
  }

  /// Throws InputError, and then again for each part that asks.
  Flow pass_block(Deadline deadline) {
    if (!failure_.empty()) throw InputError(failure_);
    try {
      if (!blocks_) open();
      const Flow flow = blocks_->next(block_, deadline);
      if (flow == Flow::end && !has_stopped_) failure_ = place_.cut_short(stored_.name);
      if (flow == Flow::data) route();
      if (failure_.empty()) return flow;
    } catch (const Damage& damage) {
      failure_ = place_.damaged(stored_.name, damage, has_stopped_);
    } catch (const InputError& error) {
      failure_ = error.what();
    }
    throw InputError(failure_);
  }

  [[nodiscard]] Progress progress() const noexcept { return block_.progress; }

 private:
  void open() {
    blocks_.emplace(open_content(stored_.open(), stored_.name, InputFormat::capture).bytes);
    std::string_view preamble;
    blocks_->read_preamble(capture_preamble().size(), preamble);
    place_.bytes = preamble.size();
  }

  void route() {
    if (has_stopped_ || (place_.blocks == 0) != (block_.kind == BlockKind::header))
      throw Damage("it is out of place");
    if (block_.kind == BlockKind::stop) {
      for (std::size_t part = 0; part < queues_.size(); ++part) send(part, false);
      has_stopped_ = true;
    } else if (block_.kind != BlockKind::header) {
      ByteCursor cursor(block_.payload());
      const std::size_t part = cursor.take<std::uint16_t>();
      if (part >= queues_.size()) throw Damage("its input is unknown");
      if (part == kOrderInput && block_.kind == BlockKind::events)
        place_.events += cursor.take<std::uint32_t>();
      send(part, true);
    }
    ++place_.blocks;
    place_.bytes += block_.size;
  }

  void send(std::size_t part, bool names_its_input) {
    const std::shared_ptr<PartQueue> queue = queues_[part].lock();
    if (!queue) return;
    std::string block;
    begin_block(block);
    block += block_.payload();
    if (names_its_input) store<std::uint16_t>(&block[sizeof(BlockFrame)], kOnlyInput);
    queue->add(block_.kind, std::move(block));
  }

  StoredInput stored_;
  CaptureHeader header_;
  std::vector<std::weak_ptr<PartQueue>> queues_;
  std::optional<BlockReader> blocks_;
  CaptureBlock block_;
  CapturePlace place_;
  bool has_stopped_ = false;
  std::string failure_;
};

class PartStream final : public ByteStream {
 public:
  PartStream(std::shared_ptr<Splitter> splitter, std::size_t part)
      : splitter_(std::move(splitter)), queue_(splitter_->subscribe(part)) {}

  Received read(std::span<char> into, Deadline deadline) override {
    while (queue_->pieces.empty()) {
      if (const Flow flow = splitter_->pass_block(deadline); flow != Flow::data) return {flow};
    }
    const std::string& piece = queue_->pieces.front();
    const std::size_t size = piece.copy(into.data(), into.size(), offset_);
    offset_ += size;
    if (offset_ == piece.size()) {
      queue_->pieces.pop_front();
      offset_ = 0;
    }
    return {Flow::data, size};
  }

  [[nodiscard]] Progress progress() const override { return splitter_->progress(); }

 private:
  std::shared_ptr<Splitter> splitter_;
  std::shared_ptr<PartQueue> queue_;
  std::size_t offset_ = 0;
};

std::optional<CaptureHeader> peek_at_header(StoredInput& stored, std::optional<InputFormat> format) {
  std::unique_ptr<Lookahead> bytes;
  std::optional<CaptureHeader> header;
  try {
    bytes = std::make_unique<Lookahead>(stored.open());
    bytes->mark();
    Content content = open_content(std::make_unique<BorrowedStream>(*bytes), stored.name, format);
    if (content.format == InputFormat::capture)
      header = CaptureReader(std::move(content.bytes), stored.name).header();
  } catch (const InputError&) {
    // Whoever opens it next meets this again.
  }
  if (bytes && stored.live) {
    bytes->rewind();
    stored.give(std::move(bytes));
  }
  return header;
}

}  // namespace

std::optional<SplitCapture> split_capture(StoredInput& stored, std::optional<InputFormat> format) {
  if (stored.log || stored.messages || stored.read_memory || stored.has_opening()) return std::nullopt;
  const std::optional<CaptureHeader> header = peek_at_header(stored, format);
  if (!header || header->inputs.empty()) return std::nullopt;

  // A file is read once for each part, so that no part has to hold the blocks that another reads past.
  const auto splitter_of_pipe = stored.live ? std::make_shared<Splitter>(stored, *header) : nullptr;
  const auto part_of = [&](std::size_t part, const std::string& name) {
    StoredInput input{stored.name + (name.empty() ? "" : ":" + escaped(name)), nullptr, stored.live};
    if (stored.bookmark) {
      std::shared_ptr<Bookmark>& own = stored.bookmark->parts[part];
      input.bookmark = own ? own : own = std::make_shared<Bookmark>();
    }
    if (stored.live) {
      input.give(std::make_unique<PartStream>(splitter_of_pipe, part));
    } else {
      input.open = [stored, whole = *header, part] {
        return std::make_unique<PartStream>(std::make_shared<Splitter>(stored, whole), part);
      };
    }
    return input;
  };
  SplitCapture split{*header, part_of(kOrderInput, ""), {}};
  for (const CaptureHeader& input : header->inputs)
    split.inputs.push_back(part_of(split.inputs.size() + 1, input.name));
  return split;
}

}  // namespace weir::detail
