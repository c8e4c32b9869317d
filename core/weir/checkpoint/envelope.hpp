// What surrounds the body of a checkpoint: a magic, a version, what made it, its length and its checksum.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir::detail {

inline constexpr std::uint32_t kCheckpointVersion = 1;

/// What made a checkpoint. Only the like can resume from it.
enum class Maker : std::uint32_t { engine = 1, stream = 2, command = 3, kafka_partition = 4 };

/// A checkpoint is this, and then `body`.
std::string checkpoint_header(Maker maker, std::string_view body);

/// The body, once it is known to be whole. Throws CheckpointError.
std::string_view checkpoint_body(Maker maker, std::string_view checkpoint);

}  // namespace weir::detail
