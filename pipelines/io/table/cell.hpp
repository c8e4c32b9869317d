// One value as the input spells it, and what that spelling can mean.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir::detail {

enum class Quoting : std::uint8_t {
  none,
  csv,
  json,
  csv_escaped,   ///< Holds a doubled quote.
  json_escaped,  ///< Holds a backslash.
};

/// Points into padded text, inside any quotes. A missing value is an empty cell with no quotes.
struct Cell {
  const char* data = nullptr;
  std::uint32_t size = 0;
  Quoting quoting = Quoting::none;

  [[nodiscard]] std::string_view raw() const noexcept { return {data, size}; }
  [[nodiscard]] bool is_escaped() const noexcept { return quoting >= Quoting::csv_escaped; }
  [[nodiscard]] bool is_json_string() const noexcept {
    return quoting == Quoting::json || quoting == Quoting::json_escaped;
  }
};

/// As UTF-8, without escapes or spaces outside quotes. The result may point into `scratch`.
std::string_view decode_cell(Cell cell, std::string& scratch);

/// Empty, NA, null and their kin. In a column of text these are just text.
bool spells_null(std::string_view text) noexcept;

std::optional<bool> parse_boolean(std::string_view text) noexcept;

}  // namespace weir::detail
