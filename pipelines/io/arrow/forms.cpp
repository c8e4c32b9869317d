#include "io/arrow/forms.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "io/time/civil.hpp"
#include "io/time/epoch.hpp"
#include "weir/base/units.hpp"
#include "weir/windows/zone.hpp"

namespace weir::detail {
namespace {

using Kind = ArrowLayout::Kind;

struct KnownFormat {
  std::string_view format;
  ArrowLayout layout;
};

constexpr Time kMillisecond = 1'000'000;
constexpr Time kMicrosecond = 1'000;

/// A timestamp's zone follows the colon. A duration is a long of nanoseconds.
constexpr KnownFormat kKnownFormats[] = {
    {"n", {Kind::nulls, 0, Type::text}},
    {"b", {Kind::bits, 0, Type::boolean}},
    {"c", {Kind::whole, 1, Type::integer}},
    {"s", {Kind::whole, 2, Type::integer}},
    {"i", {Kind::whole, 4, Type::integer}},
    {"l", {Kind::whole, 8, Type::integer}},
    {"C", {Kind::natural, 1, Type::integer}},
    {"S", {Kind::natural, 2, Type::integer}},
    {"I", {Kind::natural, 4, Type::integer}},
    {"L", {Kind::natural, 8, Type::integer}},
    {"f", {Kind::real, 4, Type::real}},
    {"g", {Kind::real, 8, Type::real}},
    {"u", {Kind::offsets, 4, Type::text}},
    {"U", {Kind::offsets, 8, Type::text}},
    {"vu", {Kind::views, 16, Type::text}},
    {"tss:", {Kind::whole, 8, Type::timestamp, kSecond}},
    {"tsm:", {Kind::whole, 8, Type::timestamp, kMillisecond}},
    {"tsu:", {Kind::whole, 8, Type::timestamp, kMicrosecond}},
    {"tsn:", {Kind::whole, 8, Type::timestamp}},
    {"tdD", {Kind::whole, 4, Type::timestamp, kDay}},
    {"tdm", {Kind::whole, 8, Type::timestamp, kMillisecond}},
    {"tts", {Kind::whole, 4, Type::timestamp, kSecond}},
    {"ttm", {Kind::whole, 4, Type::timestamp, kMillisecond}},
    {"ttu", {Kind::whole, 8, Type::timestamp, kMicrosecond}},
    {"ttn", {Kind::whole, 8, Type::timestamp}},
    {"tDs", {Kind::whole, 8, Type::integer, kSecond}},
    {"tDm", {Kind::whole, 8, Type::integer, kMillisecond}},
    {"tDu", {Kind::whole, 8, Type::integer, kMicrosecond}},
    {"tDn", {Kind::whole, 8, Type::integer}},
};

constexpr std::size_t kZoneStart = 4;

/// "d:PRECISION,SCALE" or "d:PRECISION,SCALE,BITS".
std::optional<ArrowLayout> decimal_layout(std::string_view format) {
  std::array<int, 3> numbers{0, 0, 128};
  const char* mark = format.data() + 1;
  const char* const end = format.data() + format.size();
  for (int& number : numbers) {
    if (mark != end) mark = std::from_chars(mark + 1, end, number).ptr;
  }
  const auto [precision, scale, bits] = numbers;
  const bool has_known_width = bits == 32 || bits == 64 || bits == 128 || bits == 256;
  if (precision > kWideDigits || scale < 0 || scale > kWideDigits || !has_known_width) return std::nullopt;
  const bool is_narrow = std::max(precision, scale) <= kNarrowDigits;
  return ArrowLayout{Kind::decimal, bits / 8, is_narrow ? Type::decimal(scale) : Type::wide_decimal(scale)};
}

/// Metadata is a count, and then each key and value after its length.
std::string_view extension_of(const ArrowSchema& schema) {
  const char* place = schema.metadata;
  const auto number = [&place] {
    std::uint32_t value = 0;
    std::memcpy(&value, std::exchange(place, place + sizeof(value)), sizeof(value));
    return value;
  };
  const auto text = [&] {
    const std::size_t size = number();
    return std::string_view(std::exchange(place, place + size), size);
  };
  for (std::size_t left = place == nullptr ? 0 : number(); left > 0; --left) {
    const std::string_view key = text();
    if (const std::string_view value = text(); key == "ARROW:extension:name") return value;
  }
  return {};
}

}  // namespace

ArrowField field_of(const ArrowSchema& schema) {
  ArrowField field{schema.name != nullptr ? schema.name : "", {schema.format}};
  if (extension_of(schema) == "pandas.period") return {field.name, {"p"}};  // Its numbers mean nothing alone.
  if (schema.dictionary != nullptr) {
    // A dictionary of dictionaries has no layout.
    field.form = {.format = schema.dictionary->dictionary == nullptr ? schema.dictionary->format : "+d",
                  .index_format = schema.format,
                  .is_ordered = (schema.flags & kArrowOrdered) != 0};
  }
  return field;
}

std::vector<ArrowField> fields_of(const ArrowSchema& schema) {
  std::vector<ArrowField> fields;
  for (std::int64_t i = 0; i < schema.n_children; ++i) fields.push_back(field_of(*schema.children[i]));
  return fields;
}

std::optional<ArrowLayout> layout_of(std::string_view format) {
  if (format.starts_with("d:")) return decimal_layout(format);
  if (format.starts_with("ts")) format = format.substr(0, kZoneStart);
  const auto* known = std::ranges::find(kKnownFormats, format, &KnownFormat::format);
  return known == std::end(kKnownFormats) ? std::nullopt : std::optional(known->layout);
}

std::string name_of_foreign(std::string_view format) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"+l", "lists"},
      {"+L", "lists"},
      {"+w", "lists"},
      {"+v", "lists"},
      {"+s", "structs"},
      {"+m", "maps"},
      {"+u", "unions"},
      {"+r", "run-end encoded values"},
      {"z", "binary strings"},
      {"Z", "binary strings"},
      {"vz", "binary strings"},
      {"w:", "binary strings"},
      {"e", "16-bit floats"},
      {"ti", "intervals"},
      {"d:", "decimals of more than 38 digits, or of a negative scale"},
      {"p", "periods"},
      {"?", "objects of no one type"},
  };
  for (const auto& [start, name] : kNames) {
    if (format.starts_with(start)) return std::string(name);
  }
  return "values of the Arrow format '" + std::string(format) + "'";
}

std::optional<std::string_view> zone_of(std::string_view format) {
  const std::optional<ArrowLayout> layout = layout_of(format);
  if (!layout || layout->type != Type::timestamp) return std::nullopt;
  return format.substr(std::min(kZoneStart, format.size()));
}

std::string arrow_zone(const std::string& option) {
  const std::optional<int> offset = option.empty() ? 0 : parse_offset(option);
  if (!offset) return option;
  const int minutes = std::abs(*offset) / 60;
  return minutes == 0 ? "UTC"
                      : fmt::format("{}{:02}:{:02}", *offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

ArrowForm usual_form(Type type, std::string_view zone) {
  switch (type.kind) {
    case TypeKind::real: return {"g"};
    case TypeKind::text: return {"u"};
    case TypeKind::boolean: return {"b"};
    case TypeKind::timestamp: return {"tsn:" + std::string(zone)};
    case TypeKind::decimal: return {"d:18," + std::to_string(type.scale)};
    case TypeKind::wide_decimal: return {"d:38," + std::to_string(type.scale)};
    case TypeKind::integer: break;
  }
  return {"l"};
}

}  // namespace weir::detail
