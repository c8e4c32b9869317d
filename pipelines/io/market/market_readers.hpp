// The readers of exchanges' and vendors' binary formats. Each throws InputError.
#pragma once

#include <memory>
#include <string>

#include "io/source/stored_input.hpp"
#include "io/typed/typed_reader.hpp"

namespace weir::detail {

struct MarketInput {
  std::unique_ptr<ByteStream> bytes;  ///< Decompressed, and at their start.
  std::string name;
  bool is_live = false;
  std::string storage;  ///< Such as "zstd, ", to start the dialect with.
};

constexpr bool is_market_data(InputFormat format) noexcept {
  return format == InputFormat::dbn || format == InputFormat::itch || format == InputFormat::pcap;
}

/// Whichever of those below its format needs.
std::unique_ptr<TypedReader> open_market_data(OpenedBinary opened, const SourceOptions& options);

/// Databento Binary Encoding.
std::unique_ptr<TypedReader> open_dbn(MarketInput input, const SourceOptions& options);
/// Nasdaq TotalView-ITCH 5.0, with two bytes for the size before each message.
std::unique_ptr<TypedReader> open_itch(MarketInput input);
/// The same messages, in MoldUDP64 packets in pcap or pcapng.
std::unique_ptr<TypedReader> open_itch_packets(MarketInput input);

}  // namespace weir::detail
