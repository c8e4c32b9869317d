// The records of DBN that are rows. They are the same in versions 1 to 3.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "io/market/dbn_metadata.hpp"
#include "io/market/field_table.hpp"

namespace weir::detail {

/// A record starts with its size in words of 4 bytes, and then its type.
inline constexpr std::size_t kDbnTypeAt = 1;
inline constexpr std::size_t kDbnInstrumentAt = 4;
inline constexpr std::size_t kDbnHeaderBytes = 16;

struct DbnRecordType {
  std::uint16_t size = 0;    ///< 0 if it is not a row.
  std::uint8_t time_at = 0;  ///< Of the time that the stream is sorted by, and that symbols go by.
  bool is_expected = false;  ///< In the stream's schema.
};

using DbnRecordTypes = std::array<DbnRecordType, 256>;

/// Adds the columns of the stream's schema to `table`, in the order of Databento's CSV. Throws InputError.
DbnRecordTypes add_dbn_fields(FieldTable& table, const DbnMetadata& metadata, bool has_wide_ids,
                              const std::string& name);

/// Such as "mbp-1".
std::string name_of_dbn_schema(std::uint16_t schema);

}  // namespace weir::detail
