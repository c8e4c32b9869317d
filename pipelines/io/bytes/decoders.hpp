// Streams that undo how bytes were stored. `name` is for messages.
#pragma once

#include <bit>
#include <memory>
#include <string>

#include "io/bytes/byte_stream.hpp"

namespace weir::detail {

std::unique_ptr<ByteStream> decode_gzip(std::unique_ptr<ByteStream> bytes, const std::string& name);
std::unique_ptr<ByteStream> decode_zstd(std::unique_ptr<ByteStream> bytes, const std::string& name);

/// To UTF-8.
std::unique_ptr<ByteStream> decode_utf16(std::unique_ptr<ByteStream> bytes, const std::string& name,
                                         std::endian order);

/// For text whose lines end in a carriage return alone: makes each a line feed.
std::unique_ptr<ByteStream> decode_returns(std::unique_ptr<ByteStream> bytes);

}  // namespace weir::detail
