// Takes whole, verified blocks from a stream of bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "io/bytes/byte_stream.hpp"
#include "io/capture/block.hpp"

namespace weir::detail {

struct CaptureBlock {
  BlockKind kind = BlockKind::header;
  std::size_t size = 0;       ///< Of the frame and the payload.
  std::vector<char> storage;  ///< Reused, so it may be longer.
  Progress progress;

  [[nodiscard]] std::string_view payload() const noexcept {
    return {storage.data() + sizeof(BlockFrame), size - sizeof(BlockFrame)};
  }
};

class BlockSupply {
 public:
  virtual ~BlockSupply() = default;

  /// With `data`, swaps the next block into `block`. `end` means that the bytes ended between blocks.
  /// Throws Damage, or the stream's InputError.
  virtual Flow next(CaptureBlock& block, Deadline deadline) = 0;
};

class BlockReader final : public BlockSupply {
 public:
  explicit BlockReader(std::unique_ptr<ByteStream> bytes) noexcept : bytes_(std::move(bytes)) {}

  /// First of all. With `data`, `preamble` has the first `size` bytes, and lasts until the next call.
  Flow read_preamble(std::size_t size, std::string_view& preamble);

  Flow next(CaptureBlock& block, Deadline deadline) override;

 private:
  Flow fill(std::size_t size, Deadline deadline);

  std::unique_ptr<ByteStream> bytes_;
  std::vector<char> storage_;  // A wait may end in the middle of a block, which then stays here.
  std::size_t filled_ = 0;
  std::uint64_t number_ = 0;
};

/// Reads and verifies a few blocks ahead, on another thread. Only for streams that never wait.
std::unique_ptr<BlockSupply> read_ahead(std::unique_ptr<BlockSupply> blocks);

}  // namespace weir::detail
