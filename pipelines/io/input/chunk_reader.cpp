#include "io/input/chunk_reader.hpp"

#include <algorithm>

#include "io/input/limits.hpp"

namespace weir::detail {
namespace {

void make_room(Chunk& chunk, std::size_t size) {
  if (chunk.bytes.size() < size + kPadding) chunk.bytes.resize(size + kPadding);
}

}  // namespace

Flow ChunkReader::next(Chunk& chunk, Deadline deadline) {
  if (ended_) return finish(chunk, 0);
  std::size_t size = partial_.size();
  make_room(chunk, size);
  partial_.copy(chunk.bytes.data(), size);
  for (;;) {
    if (size > kMaxRecordBytes) {
      throw InputError(name_ + ": a row is longer than the limit of " +
                       std::to_string(kMaxRecordBytes >> 20U) + " MiB, or a quote is never closed");
    }
    const std::size_t wanted = std::min(read_bytes_, kMaxRecordBytes + 1 - size);
    make_room(chunk, size + wanted);
    const Received received = bytes_.read({chunk.bytes.data() + size, wanted}, deadline);
    chunk.progress = bytes_.progress();
    if (received.flow == Flow::end) return finish(chunk, size);
    size += received.size;
    if (received.size == read_bytes_) read_bytes_ = std::min(4 * read_bytes_, chunk_bytes_);

    const std::string_view text(chunk.bytes.data(), size);
    chunk.size = received.flow == Flow::data ? cutter_->cut(text) : 0;
    if (chunk.size > 0 || received.flow != Flow::data) {
      partial_ = text.substr(chunk.size);
      return received.flow;
    }
  }
}

Flow ChunkReader::finish(Chunk& chunk, std::size_t size) {
  ended_ = true;
  if (const std::string_view cause = cutter_->unfinished(); !cause.empty()) {
    throw InputError(name_ + ": " + std::string(cause));
  }
  if (size == 0) return Flow::end;
  make_room(chunk, size + 1);
  chunk.bytes[size] = '\n';
  chunk.size = size + 1;
  return Flow::data;
}

}  // namespace weir::detail
