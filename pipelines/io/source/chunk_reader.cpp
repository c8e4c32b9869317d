#include "io/source/chunk_reader.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "io/bytes/limits.hpp"

namespace weir::detail {
namespace {

void make_room(Chunk& chunk, std::size_t size) {
  if (chunk.bytes.size() < size + kPadding) chunk.bytes.resize(size + kPadding);
}

}  // namespace

void ChunkReader::start_at(const Anchor& anchor) {
  offset_ = anchor.offset;
  if (anchor.is_in_array) cutter_->cut("[");
}

/// The first reads are short, so that a small input needs little memory. Where each ends depends on nothing
/// but the offset, so a run that resumes has the chunks of one that did not stop.
std::size_t ChunkReader::read_size(std::uint64_t offset) const noexcept {
  for (const std::size_t end : {chunk_bytes_ / 64, chunk_bytes_ / 16, chunk_bytes_ / 4}) {
    if (offset < end) return end - offset;
  }
  return chunk_bytes_ - offset % chunk_bytes_;
}

Flow ChunkReader::next(Chunk& chunk, Deadline deadline) {
  if (ended_) return finish(chunk, 0);
  chunk.offset = offset_;
  chunk.is_in_array = !cutter_->unfinished().empty();
  chunk.lacks_line_end = false;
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
    const std::size_t wanted = std::min(read_size(offset_ + size), kMaxRecordBytes + 1 - size);
    make_room(chunk, size + wanted);
    const Received received =
        bytes_.read({chunk.bytes.data() + size, wanted}, std::min(deadline, give_up_at));
    chunk.progress = bytes_.progress();
    flow = received.flow;
    if (flow == Flow::end) return finish(chunk, size);
    size += received.size;

    if (flow == Flow::data) {
      chunk.size = cutter_->cut(text());
    } else if (flow == Flow::idle && give_up_at <= std::max(deadline, std::chrono::steady_clock::now())) {
      chunk.size = cutter_->give_up(text());
    }
  }
  partial_ = text().substr(chunk.size);
  if (chunk.size == 0) return flow;
  offset_ += chunk.size;
  give_up_at_ = kForever;
  return Flow::data;
}

Deadline ChunkReader::patience(std::string_view text) {
  if (!cutter_->holds_up_records(text)) return kForever;
  return give_up_at_ = std::min(give_up_at_, std::chrono::steady_clock::now() + kQuotePatience);
}

Flow ChunkReader::finish(Chunk& chunk, std::size_t size) {
  ended_ = true;
  if (const std::string_view rest(chunk.bytes.data(), size); leaves_unfinished_ && !cutter_->is_whole(rest)) {
    left_unfinished_ |= !trimmed(rest).empty() || !cutter_->unfinished().empty();
    return Flow::end;
  }
  if (const std::string_view cause = cutter_->unfinished(); !cause.empty()) {
    throw InputError(name_ + ": " + std::string(cause));
  }
  if (size == 0) return Flow::end;
  make_room(chunk, size + 1);
  chunk.bytes[size] = '\n';
  chunk.size = size + 1;
  chunk.lacks_line_end = true;
  return Flow::data;
}

}  // namespace weir::detail
