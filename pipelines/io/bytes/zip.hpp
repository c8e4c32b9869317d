// The one file of a zip archive. `name` is for messages.
#pragma once

#include <memory>
#include <string>

#include "io/bytes/byte_stream.hpp"

namespace weir::detail {

/// A second file is found only at the end of the first. On a pipe, `read` waits whatever its deadline.
std::unique_ptr<ByteStream> decode_zip(std::unique_ptr<ByteStream> bytes, const std::string& name);

/// Throws InputError if the archive is seen to hold a second file. Damage is left for its reader to meet.
void require_one_zipped_file(std::unique_ptr<ByteStream> bytes, const std::string& name);

}  // namespace weir::detail
