// What Arrow's types are to weir.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/arrow/c_interface.hpp"
#include "rows/arrow_form.hpp"
#include "weir/query/columns.hpp"

namespace weir::detail {

struct ArrowField {
  std::string name;
  ArrowForm form;
};

ArrowField field_of(const ArrowSchema& schema);
/// The children of a struct.
std::vector<ArrowField> fields_of(const ArrowSchema& schema);

inline constexpr std::size_t kViewBytes = 16;
inline constexpr std::size_t kLongestInView = 12;

/// How the values of one format are laid out.
struct ArrowLayout {
  enum class Kind : std::uint8_t { nulls, bits, whole, natural, real, decimal, offsets, views };

  Kind kind;
  int bytes;  ///< Of a value, or of an offset.
  Type type;
  Time unit = 1;  ///< A whole number is so many nanoseconds.
};

/// For a layout of whole or natural numbers.
template <class Use>
auto with_integer_type(const ArrowLayout& layout, Use use) {
  const bool is_signed = layout.kind != ArrowLayout::Kind::natural;
  if (layout.bytes == 1) return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
  if (layout.bytes == 2) return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
  if (layout.bytes == 4) return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
  return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
}

/// Absent if weir has no type for it.
std::optional<ArrowLayout> layout_of(std::string_view format);

/// "a list", for one that has no layout.
std::string name_of_foreign(std::string_view format);

/// Of a timestamp, empty if it has none, and empty for a date or a time of day too. Absent for other formats.
std::optional<std::string_view> zone_of(std::string_view format);

/// As Arrow spells the zone that `TimeOptions::zone` names.
std::string arrow_zone(const std::string& option);

/// For a column that did not come as Arrow.
ArrowForm usual_form(Type type, std::string_view zone);

}  // namespace weir::detail
