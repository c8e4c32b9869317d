#include "io/capture/header.hpp"

#include <cstdint>
#include <stdexcept>

#include "io/capture/bytes.hpp"

namespace weir::detail {
namespace {

constexpr std::uint16_t kNoColumn = kMostCaptureColumns;

/// Null if there is none.
const char* flaw_in(const CaptureHeader& header) noexcept {
  if (header.columns.size() > kMostCaptureColumns) return "there are too many columns";
  for (const Column& column : header.columns) {
    if (column.type > Type::timestamp) return "a column's type is unknown";
  }
  if (header.time_column) {
    if (!header.has_clock) return "there is a time column but no clock";
    if (*header.time_column >= header.columns.size()) return "the time column is not among the columns";
  }
  const Time unit = header.time_unit.value_or(1);
  if (unit != 1 && unit != 1'000 && unit != 1'000'000 && unit != 1'000'000'000) {
    return "the time unit is not s, ms, us or ns";
  }
  return nullptr;
}

}  // namespace

void encode_header(const CaptureHeader& header, std::string& payload) {
  if (const char* flaw = flaw_in(header)) throw std::invalid_argument(std::string("cannot record: ") + flaw);
  append<std::uint8_t>(payload, header.has_clock);
  append<std::uint16_t>(payload, header.time_column.value_or(kNoColumn));
  append<std::uint32_t>(payload, header.time_unit.value_or(0));
  append<std::uint16_t>(payload, header.columns.size());
  for (const Column& column : header.columns) {
    append_string(payload, column.name);
    append<std::uint8_t>(payload, column.type);
    append<std::uint8_t>(payload, column.nullable);
  }
  append<std::uint32_t>(payload, header.settings.size());
  for (const auto& [name, value] : header.settings) {
    append_string(payload, name);
    append_string(payload, value);
  }
}

CaptureHeader decode_header(std::string_view payload) {
  ByteCursor cursor(payload);
  CaptureHeader header;
  header.has_clock = cursor.take<std::uint8_t>() != 0;
  if (const auto column = cursor.take<std::uint16_t>(); column != kNoColumn) header.time_column = column;
  if (const auto unit = cursor.take<std::uint32_t>(); unit != 0) header.time_unit = unit;
  for (auto left = cursor.take<std::uint16_t>(); left > 0; --left) {
    Column& column = header.columns.emplace_back();
    column.name = cursor.take_string();
    column.type = cursor.take<Type>();
    column.nullable = cursor.take<std::uint8_t>() != 0;
  }
  for (auto left = cursor.take<std::uint32_t>(); left > 0; --left) {
    const std::string name{cursor.take_string()};
    header.settings[name] = cursor.take_string();
  }
  cursor.expect_end();
  if (const char* flaw = flaw_in(header)) throw Damage(flaw);
  return header;
}

}  // namespace weir::detail
