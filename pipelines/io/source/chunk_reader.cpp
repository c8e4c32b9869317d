#include "io/source/chunk_reader.hpp"

#include <algorithm>

#include "io/bytes/limits.hpp"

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
  const auto text = [&] { return std::string_view(chunk.bytes.data(), size); };
  Flow flow = Flow::data;
  for (chunk.size = 0; chunk.size == 0 && flow == Flow::data;) {
    if (size > kMaxRecordBytes) {
      chunk.size = cutter_->give_up(text());
      if (chunk.size > 0) break;
      throw InputError(name_ + ": a row is longer than the limit of " +
                       std::to_string(kMaxRecordBytes >> 20U) + " MiB");
    }
    const Deadline give_up_at = patience(text());
    const std::size_t wanted = std::min(read_bytes_, kMaxRecordBytes + 1 - size);
    make_room(chunk, size + wanted);
    const Received received =
        bytes_.read({chunk.bytes.data() + size, wanted}, std::min(deadline, give_up_at));
    chunk.progress = bytes_.progress();
    flow = received.flow;
    if (flow == Flow::end) return finish(chunk, size);
    size += received.size;
    if (received.size == read_bytes_) read_bytes_ = std::min(4 * read_bytes_, chunk_bytes_);

    if (flow == Flow::data) {
      chunk.size = cutter_->cut(text());
    } else if (flow == Flow::idle && give_up_at <= std::max(deadline, std::chrono::steady_clock::now())) {
      chunk.size = cutter_->give_up(text());
    }
  }
  partial_ = text().substr(chunk.size);
  if (chunk.size == 0) return flow;
  give_up_at_ = kForever;
  return Flow::data;
}

Deadline ChunkReader::patience(std::string_view text) {
  if (!cutter_->holds_up_records(text)) return kForever;
  return give_up_at_ = std::min(give_up_at_, std::chrono::steady_clock::now() + kQuotePatience);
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
