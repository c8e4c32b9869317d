#include "io/capture/block.hpp"

#include <xxhash.h>

#include <stdexcept>

#include "io/capture/bytes.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

std::string capture_preamble() {
  std::string preamble{kCaptureMagic};
  append<std::uint32_t>(preamble, kCaptureVersion);
  return preamble;
}

void begin_block(std::string& block) { block.assign(sizeof(BlockFrame), '\0'); }

void seal_block(std::string& block, BlockKind kind, std::uint64_t number) {
  const std::size_t size = block.size() - sizeof(BlockFrame);
  if (size > kMostBlockBytes) throw std::length_error("an event of over 1 GiB cannot be recorded");
  store<BlockFrame>(block.data(), {0, number, kind, static_cast<std::uint32_t>(size)});
  store<std::uint64_t>(block.data(), checksum_of(block));
}

std::uint64_t checksum_of(std::string_view block) noexcept {
  return hash_bytes(block.substr(sizeof(BlockFrame::checksum)));
}

std::uint64_t hash_bytes(std::string_view bytes) noexcept { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace weir::detail
