#include "io/capture/block_writer.hpp"

#include <utility>

#include "io/capture/bytes.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

BlockWriter::BlockWriter(std::unique_ptr<OutputFile> file, const CaptureHeader& header,
                         const InputLayout& layout)
    : file_(std::move(file)),
      encoder_(header.spelling ? EventEncoder({}, header.has_clock, {2, {}, 1})
                               : EventEncoder(header.columns, header.has_clock, layout)) {
  std::string preamble{kCaptureMagic};
  append<std::uint32_t>(preamble, kCaptureVersion);
  file_->write(preamble);
  begin_block(block_);
  encode_header(header, block_);
  write_block(BlockKind::header);
  if (header.spelling) spelled_.emplace(header);
}

void BlockWriter::add_spelled(std::string_view row, Time time) {
  spelled_->add_event(row, time);
  const Word only_time[] = {0, word_of(time)};
  encoder_.add_event(only_time);
  if (encoder_.full() || spelled_->full()) flush();
}

void BlockWriter::flush() {
  if (encoder_.empty()) return;
  if (spelled_ && !spelled_->new_columns().empty()) {
    begin_input_block();
    block_ += spelled_->new_columns();
    write_block(BlockKind::columns);
  }
  begin_input_block();
  const std::span<const Word> times = encoder_.times();  // They stay in place until the next event.
  encoder_.encode(block_);
  if (spelled_) spelled_->encode(times, block_);
  write_block(BlockKind::events);
}

void BlockWriter::finish(Incomplete incomplete) {
  flush();
  begin_block(block_);
  append<std::uint8_t>(block_, incomplete == Incomplete::discard);
  write_block(BlockKind::stop);
  file_->close();
}

void BlockWriter::begin_input_block() {
  begin_block(block_);
  append<std::uint16_t>(block_, kOnlyInput);
}

void BlockWriter::write_block(BlockKind kind) {
  seal_block(block_, kind, blocks_++);
  file_->write(block_);
  file_->flush();
}

}  // namespace weir::detail
