#include "weir/checkpoint/envelope.hpp"

#include <array>

#include "weir/base/codec.hpp"

namespace weir::detail {
namespace {

constexpr std::string_view kCheckpointMagic = "WEIRCKP\n";

struct CheckpointHeader {
  std::array<char, 8> magic;
  std::uint32_t version;
  Maker maker;
  std::uint64_t length;
  std::uint32_t body_crc;
  std::uint32_t header_crc;  ///< Of all that is above.
};
static_assert(sizeof(CheckpointHeader) == 32 && std::has_unique_object_representations_v<CheckpointHeader>);

// zlib's CRC-32, 8 bytes at a step. It is here because a host of core alone need not have zlib.
std::uint32_t crc_of(std::string_view text) noexcept {
  static const auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, 8> made{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t crc = byte;
      for (auto& table : made) {
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ (0xEDB88320U * (crc & 1U));
        table[byte] = crc;
      }
    }
    return made;
  }();
  std::uint32_t crc = ~0U;
  for (; text.size() >= 8; text.remove_prefix(8)) {
    const std::uint64_t word = load<std::uint64_t>(reinterpret_cast<const Byte*>(text.data())) ^ crc;
    crc = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i) crc ^= tables[7 - i][(word >> (8 * i)) & 0xFFU];
  }
  for (const char byte : text)
    crc = (crc >> 8U) ^ tables[0][(crc ^ static_cast<unsigned char>(byte)) & 0xFFU];
  return ~crc;
}

std::uint32_t crc_of(const CheckpointHeader& header) noexcept {
  return crc_of({reinterpret_cast<const char*>(&header), offsetof(CheckpointHeader, header_crc)});
}

std::string name_of_maker(Maker maker) {
  switch (maker) {
    case Maker::engine: return "a weir::Engine";
    case Maker::stream: return "a weir::Stream";
    case Maker::command: return "the weir command";
    case Maker::kafka_partition: return "the weir command for a Kafka partition";
  }
  return "an unknown program";
}

[[noreturn]] void refuse_as_damaged(const std::string& cause) {
  throw CheckpointError("the checkpoint is damaged: " + cause);
}

}  // namespace

std::string checkpoint_header(Maker maker, std::string_view body) {
  CheckpointHeader header{{}, kCheckpointVersion, maker, body.size(), crc_of(body), 0};
  kCheckpointMagic.copy(header.magic.data(), header.magic.size());
  header.header_crc = crc_of(header);
  return {reinterpret_cast<const char*>(&header), sizeof(header)};
}

std::string_view checkpoint_body(Maker maker, std::string_view checkpoint) {
  if (checkpoint.empty()) refuse_as_damaged("it is empty");
  if (!kCheckpointMagic.starts_with(checkpoint.substr(0, kCheckpointMagic.size())))
    throw CheckpointError("this is not a weir checkpoint, or its start is damaged");
  if (checkpoint.size() < sizeof(CheckpointHeader)) refuse_as_damaged("it ends within its header");
  const auto header = load<CheckpointHeader>(reinterpret_cast<const Byte*>(checkpoint.data()));
  if (header.header_crc != crc_of(header)) refuse_as_damaged("its header does not match its checksum");
  if (header.version != kCheckpointVersion) {
    throw CheckpointError("the checkpoint has format version " + std::to_string(header.version) +
                          ", and this weir reads only version " + std::to_string(kCheckpointVersion));
  }
  if (header.maker != maker) {
    throw CheckpointError("the checkpoint was made by " + name_of_maker(header.maker) + ", not by " +
                          name_of_maker(maker));
  }
  const std::string_view body = checkpoint.substr(sizeof(header));
  if (body.size() != header.length) {
    refuse_as_damaged("it has " + std::to_string(body.size()) + " bytes of state where there were " +
                      std::to_string(header.length));
  }
  if (crc_of(body) != header.body_crc) refuse_as_damaged("its state does not match its checksum");
  return body;
}

}  // namespace weir::detail
