#include "io/capture/capture_reader.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "io/capture/bytes.hpp"

namespace weir::detail {
namespace {

/// Rows are unpacked a few at a time, so that the engine finds them in the first-level cache.
constexpr std::size_t kBatchWords = 2048;
constexpr std::size_t kLeastBatchRows = 64;
constexpr std::size_t kPreambleBytes = kCaptureMagic.size() + sizeof(kCaptureVersion);

std::uint32_t read_version(BlockReader& blocks, const std::string& name) {
  std::string_view preamble;
  const Flow flow = blocks.read_preamble(kPreambleBytes, preamble);
  if (!preamble.starts_with(kCaptureMagic)) throw InputError(name + ": this is not a weir capture");
  if (flow != Flow::data) throw InputError(name + ": the capture is cut short before its header");
  const auto version = load<std::uint32_t>(&preamble[kCaptureMagic.size()]);
  if (version == 0 || version > kCaptureVersion) {
    throw InputError(name + ": the capture is of version " + std::to_string(version) +
                     ", and this weir reads versions 1 to " + std::to_string(kCaptureVersion));
  }
  return version;
}

}  // namespace

CaptureReader::CaptureReader(std::unique_ptr<ByteStream> bytes, std::string name, bool reads_ahead)
    : name_(std::move(name)), place_{.bytes = kPreambleBytes} {
  auto blocks = std::make_unique<BlockReader>(std::move(bytes));
  version_ = read_version(*blocks, name_);
  blocks_ = std::move(blocks);
  if (next_block(kForever) != Flow::data) throw InputError(place_.failure(name_, "is cut short"));
  if (reads_ahead) blocks_ = read_ahead(std::move(blocks_));
}

void CaptureReader::bind(const InputLayout& layout) {
  if ((layout.columns.size() != header_.columns.size() && !spelled_) ||
      (layout.time != kNoSlot && !header_.has_clock)) {
    throw std::invalid_argument("the layout does not suit the capture");
  }
  decoder_.emplace(header_, layout);
  batch_rows_ =
      std::max(kLeastBatchRows, std::bit_floor(kBatchWords / std::max<std::size_t>(layout.width, 1)));
  rows_.resize(batch_rows_ * layout.width);
  next_event_ = next_move_ = 0;
  if (events_ + moves_ > 0) reopen_block(*decoder_);
}

Batch CaptureReader::read(Deadline deadline) {
  while (!block_has_more()) {
    switch (next_block(deadline)) {
      case Flow::data: break;
      case Flow::idle: return {Step::idle};
      case Flow::interrupted: return {Step::interrupted};
      case Flow::end: return {Step::end};
    }
  }
  std::size_t limit = events_;
  if (next_move_ < moves_) {
    const ClockMove& move = decoder_->moves()[next_move_];
    if (move.after_events == next_event_) {
      ++next_move_;
      return {Step::clock, nullptr, 0, move.time};
    }
    limit = move.after_events;
  }
  const std::size_t count = std::min(batch_rows_, limit - next_event_);
  batch_start_ = std::exchange(next_event_, next_event_ + count);
  decoder_->unpack(batch_start_, count, rows_.data());
  return {Step::rows, rows_.data(), count};
}

std::vector<Word> CaptureReader::whole_row(std::size_t index) const {
  const InputLayout layout = whole_layout(header_.columns.size(), false);
  if (!whole_decoder_) whole_decoder_.emplace(header_, layout);
  if (whole_block_ != place_.blocks) reopen_block(*whole_decoder_);
  whole_block_ = place_.blocks;
  std::vector<Word> row(layout.width);
  whole_decoder_->unpack(batch_start_ + index, 1, row.data());
  return row;
}

Flow CaptureReader::next_block(Deadline deadline) {
  place_.events += events_;
  events_ = moves_ = next_event_ = next_move_ = batch_start_ = 0;
  try {
    const Flow flow = blocks_->next(block_, deadline);
    if (flow == Flow::end && !stop_mode_) throw InputError(place_.cut_short(name_));
    if (flow == Flow::data) open_block();
    return flow;
  } catch (const Damage& damage) {
    throw InputError(place_.damaged(name_, damage, stop_mode_.has_value()));
  }
}

void CaptureReader::open_block() {
  const bool is_first = place_.blocks == 0;
  if (is_first && block_.kind == BlockKind::header) {
    header_ = decode_header(block_.payload(), version_);
    if (header_.spelling) spelled_.emplace(*header_.spelling);
  } else if (is_first || stop_mode_) {
    throw Damage("it is out of place");
  } else if (block_.kind == BlockKind::events) {
    open_events();
  } else if (block_.kind == BlockKind::columns && spelled_) {
    ByteCursor cursor = input_payload();
    spelled_->add_columns(cursor);
  } else if (block_.kind == BlockKind::stop) {
    ByteCursor cursor(block_.payload());
    const bool discards = cursor.take<std::uint8_t>() != 0;
    cursor.expect_end();
    stop_mode_ = discards ? Incomplete::discard : Incomplete::emit;
  } else {
    throw Damage("its kind is unknown");
  }
  ++place_.blocks;
  place_.bytes += block_.size;
}

void CaptureReader::open_events() {
  ByteCursor cursor = input_payload();
  decoder_->open(cursor);
  if (spelled_) spelled_->open(cursor, decoder_->events(), decoder_->times());
  cursor.expect_end();
  events_ = decoder_->events();
  moves_ = decoder_->moves().size();
}

ByteCursor CaptureReader::input_payload() const {
  ByteCursor cursor(block_.payload());
  if (version_ > 1 && cursor.take<std::uint16_t>() != kOnlyInput) throw Damage("its input is unknown");
  return cursor;
}

/// What is checked does not depend on the layout, so this finds no damage.
void CaptureReader::reopen_block(EventDecoder& decoder) const {
  ByteCursor cursor = input_payload();
  decoder.open(cursor);
}

std::string CapturePlace::failure(const std::string& name, std::string_view problem) const {
  return name + ": stopped at byte " + std::to_string(bytes) + ", after " + std::to_string(events) +
         (events == 1 ? " event" : " events") + ": the capture " + std::string(problem);
}

std::string CapturePlace::cut_short(const std::string& name) const {
  return failure(name, "is cut short, as when its recorder is killed");
}

std::string CapturePlace::damaged(const std::string& name, const Damage& damage, bool is_past_stop) const {
  return failure(name, is_past_stop ? "has more after its stop; name each capture on its own"
                                    : "has a damaged block " + std::to_string(blocks) + ": " + damage.what());
}

}  // namespace weir::detail
