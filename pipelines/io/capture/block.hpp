// The frame around each block of a capture. docs/captures.md describes the whole format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir::detail {

inline constexpr std::uint32_t kCaptureVersion = 2;  ///< What is written. Every earlier one is read too.

enum class BlockKind : std::uint32_t { header = 1, events = 2, stop = 3, columns = 4 };

struct BlockFrame {
  std::uint64_t checksum;  ///< Of the rest of the frame, and the payload.
  std::uint64_t number;    ///< From 0, so that a block that is missing or repeated shows.
  BlockKind kind;
  std::uint32_t size;  ///< Of the payload.
};
static_assert(sizeof(BlockFrame) == 24, "the frame is stored as it is, so it has no padding");

inline constexpr std::size_t kMostBlockBytes = std::size_t{1} << 30U;
inline constexpr std::size_t kMostBlockEvents = 4096;
/// A block ends near this size, so that it stays in cache and damage to it costs little.
inline constexpr std::size_t kUsualBlockBytes = std::size_t{1} << 20U;
/// Blocks of events and of columns begin with the number of their input.
inline constexpr std::uint16_t kOnlyInput = 0;
/// Named inputs count from 1, after one that has the order of their events.
inline constexpr std::uint16_t kOrderInput = 0;

/// What comes before the first block.
std::string capture_preamble();

/// Leaves only room for a frame in `block`. Append the payload, then seal it.
void begin_block(std::string& block);

/// Throws std::length_error if the payload is over kMostBlockBytes.
void seal_block(std::string& block, BlockKind kind, std::uint64_t number);

/// `block` is a frame and its payload.
std::uint64_t checksum_of(std::string_view block) noexcept;

std::uint64_t hash_bytes(std::string_view bytes) noexcept;

}  // namespace weir::detail
