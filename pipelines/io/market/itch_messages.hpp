// The messages of Nasdaq TotalView-ITCH 5.0.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "io/market/field_table.hpp"

namespace weir::detail {

inline constexpr std::size_t kItchLocateAt = 1;
inline constexpr std::size_t kItchStockBytes = 8;
/// Files and packets both have the size of each message before it.
inline constexpr std::size_t kItchPrefixBytes = 2;
inline constexpr std::size_t kLongestItchMessage = 50;

struct ItchType {
  std::uint8_t size = 0;      ///< 0 if there is no such type.
  std::uint8_t stock_at = 0;  ///< 0 if it has only the locate code.
};

/// By a message's first byte.
const std::array<ItchType, 256>& itch_types();

/// The columns that are not in every message that they apply to.
struct ItchDerivedColumns {
  std::size_t stock = 0;
  std::size_t order_side = 0;
  std::size_t order_price = 0;
};

ItchDerivedColumns add_itch_fields(FieldTable& table);

/// Why a message that starts with `type` cannot have `size` bytes, if it cannot.
std::optional<std::string> itch_objection(char type, std::size_t size);

}  // namespace weir::detail
