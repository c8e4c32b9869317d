// What a DBN stream says of itself before its records.
#pragma once

#include <cstdint>
#include <string>

#include "io/market/dbn_symbols.hpp"
#include "io/market/message_bytes.hpp"

namespace weir::detail {

struct DbnMetadata {
  static constexpr std::uint16_t kMixed = 0xFFFF;

  unsigned version = 0;
  std::string dataset;
  std::uint16_t schema = kMixed;
  bool has_ts_out = false;  ///< Each record ends with the time at which the gateway sent it.
  std::size_t symbol_size = 0;
  DbnSymbols symbols;
};

/// Waits for all of it, and skips it. Throws InputError.
DbnMetadata read_dbn_metadata(MessageBytes& bytes, const std::string& name);

}  // namespace weir::detail
