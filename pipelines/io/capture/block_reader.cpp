#include "io/capture/block_reader.hpp"

#include <algorithm>
#include <utility>

#include "io/capture/bytes.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kFirstStorage = 4096;

}  // namespace

Flow BlockReader::read_preamble(std::size_t size, std::string_view& preamble) {
  const Flow flow = fill(size, kForever);
  preamble = {storage_.data(), std::exchange(filled_, 0)};
  return flow;
}

Flow BlockReader::next(CaptureBlock& block, Deadline deadline) {
  Flow flow = fill(sizeof(BlockFrame), deadline);
  BlockFrame frame{};
  if (flow == Flow::data) {
    frame = load<BlockFrame>(storage_.data());
    if (frame.number != number_) throw Damage("it is not the block that should come next");
    if (frame.size > kMostBlockBytes) throw Damage("its size is over the limit");
    flow = fill(sizeof(BlockFrame) + frame.size, deadline);
  }
  if (flow == Flow::end && filled_ > 0) throw Damage("the file ends inside it");
  if (flow != Flow::data) return flow;
  if (checksum_of({storage_.data(), filled_}) != frame.checksum) throw Damage("its checksum is wrong");

  ++number_;
  block.kind = frame.kind;
  block.size = std::exchange(filled_, 0);
  block.storage.swap(storage_);
  block.progress = bytes_->progress();
  return Flow::data;
}

Flow BlockReader::fill(std::size_t size, Deadline deadline) {
  while (filled_ < size) {
    // Memory follows the bytes that really come, not a size that is yet to be verified.
    if (filled_ == storage_.size()) storage_.resize(std::max(kFirstStorage, 2 * filled_));
    const Received got =
        bytes_->read({&storage_[filled_], std::min(size, storage_.size()) - filled_}, deadline);
    if (got.flow != Flow::data) return got.flow;
    filled_ += got.size;
  }
  return Flow::data;
}

}  // namespace weir::detail
