#include "io/capture/block_writer.hpp"

#include <utility>

#include "io/capture/bytes.hpp"
#include "io/input/source.hpp"

namespace weir::detail {

BlockWriter::BlockWriter(std::unique_ptr<OutputFile> file, const CaptureHeader& header,
                         const InputLayout& layout)
    : file_(std::move(file)), encoder_(header, layout) {
  std::string preamble{kCaptureMagic};
  append<std::uint32_t>(preamble, kCaptureVersion);
  file_->write(preamble);
  begin_block(block_);
  encode_header(header, block_);
  write_block(BlockKind::header);
}

void BlockWriter::flush() {
  if (encoder_.empty()) return;
  begin_block(block_);
  encoder_.encode(block_);
  write_block(BlockKind::events);
}

void BlockWriter::finish(Incomplete incomplete) {
  flush();
  begin_block(block_);
  append<std::uint8_t>(block_, incomplete == Incomplete::discard);
  write_block(BlockKind::stop);
  file_->close();
}

void BlockWriter::write_block(BlockKind kind) {
  seal_block(block_, kind, blocks_++);
  file_->write(block_);
  file_->flush();
}

}  // namespace weir::detail
