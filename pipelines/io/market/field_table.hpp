// Where each type of message has each column, and how its bytes become a value.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "rows/layout.hpp"

namespace weir::detail {

enum class FieldKind : std::uint8_t {
  count,       ///< Unsigned.
  difference,  ///< Signed.
  id,          ///< A count that may be too large for a long, and then needs to be a `wide_id`.
  wide_id,
  time,     ///< Nanoseconds. Null if every bit of 64 is set.
  price_4,  ///< Unsigned, with so many decimal places.
  price_8,
  price_9,  ///< Signed. Null if it is the greatest.
  text,     ///< Padded with spaces or zeros. Null if that is all.
  derived,  ///< Not in the message: its reader supplies it.
};

/// Some rows, of which one column is to be filled.
struct ColumnOfRows {
  Word* rows = nullptr;
  std::size_t width = 0;
  Slot slot = kNoSlot;

  /// With no branch, since in mixed messages nulls follow no pattern.
  void put(std::size_t index, Word value, bool is_missing) const noexcept {
    Word* const row = rows + index * width;
    row[slot] = is_missing ? 0 : value;
    row[slot - slot % kFlagsEvery] |= Word{is_missing} << (slot % kFlagsEvery);
  }
};

class FieldTable {
 public:
  /// A message has its type in the byte at `type_at`.
  FieldTable(std::endian order, std::size_t type_at) noexcept : order_(order), type_at_(type_at) {}

  /// Columns are in the order in which they are first named.
  void add(std::uint8_t type, std::string_view name, FieldKind kind, std::size_t offset, std::size_t size);
  /// Returns the column's index.
  std::size_t add_derived(std::string_view name, Type type);

  [[nodiscard]] const std::vector<Column>& columns() const noexcept { return columns_; }
  [[nodiscard]] FieldKind kind_of(std::size_t column) const noexcept { return fields_[column].kind; }

  /// Each message is followed by 8 readable bytes. `are_alike` promises that they have one type. False if
  /// an unsigned value is too large for its column, where it shows as negative.
  bool fill(std::size_t column, std::span<const char* const> messages, bool are_alike, ColumnOfRows into,
            TextBuffer& long_text) const;

 private:
  struct Place {
    std::uint16_t offset = 0;
    std::uint8_t size = 0;  // 0 if there is none.
    std::uint8_t spare_bits = 0;
  };

  struct Field {
    FieldKind kind = FieldKind::derived;
    std::array<Place, 256> places{};
  };

  template <std::endian kOrder, class PlaceOf>
  static bool fill_as(FieldKind kind, std::span<const char* const> messages, PlaceOf place_of,
                      ColumnOfRows into, TextBuffer& long_text);

  std::endian order_;
  std::size_t type_at_;
  std::vector<Column> columns_;
  std::vector<Field> fields_;
};

/// Of a field of kind `text`, or 0 if it is null.
Word padded_text(std::string_view field, TextBuffer& long_text);

}  // namespace weir::detail
