#include "io/capture/header.hpp"

#include <cstdint>
#include <stdexcept>
#include <utility>

#include "io/capture/form.hpp"
#include "weir/base/units.hpp"

namespace weir::detail {
namespace {

constexpr std::uint16_t kNoColumn = kMostCaptureColumns;

/// Null if there is none.
const char* flaw_in_input(const CaptureHeader& header) noexcept {
  if (header.columns.size() > kMostCaptureColumns) return "there are too many columns";
  if (header.spelling && header.spelling->columns.size() > kMostCaptureColumns)
    return "there are too many columns";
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

const char* flaw_in(const CaptureHeader& header) noexcept {
  if (const char* flaw = flaw_in_input(header)) return flaw;
  if (header.inputs.empty()) return nullptr;
  if (header.inputs.size() >= kMostCaptureColumns) return "there are too many inputs";
  if (header.spelling || header.columns.size() != 1 || header.columns[0].type != Type::integer)
    return "the order of its inputs is not a column of numbers";
  for (const CaptureHeader& input : header.inputs) {
    if (const char* flaw = flaw_in_input(input)) return flaw;
  }
  return nullptr;
}

constexpr unsigned flag(bool is_set, unsigned bit) { return is_set ? bit : 0; }

// Of a column.
constexpr unsigned kNullable = 1;
constexpr unsigned kDeclared = 2;
constexpr unsigned kMayBeText = 4;
// Of an input.
constexpr unsigned kSpelled = 1;
constexpr unsigned kOpenEnded = 2;
constexpr unsigned kComplete = 4;
constexpr unsigned kLookup = 8;

void append_type(std::string& payload, Type type) {
  append<std::uint8_t>(payload, type.is_decimal() ? TypeKind::decimal : type.kind);
  append<std::uint8_t>(payload, !type.is_decimal() ? 0 : type.may_point() ? kWideDigits : kNarrowDigits);
  append<std::uint8_t>(payload, type.scale);
}

Type take_type(ByteCursor& cursor, std::uint32_t version) {
  const auto kind = cursor.take<TypeKind>();
  const int digits = version > 1 ? cursor.take<std::uint8_t>() : 0;
  const int scale = version > 1 ? cursor.take<std::uint8_t>() : 0;
  if (kind < TypeKind::decimal && digits == 0 && scale == 0) return {kind};
  if (kind != TypeKind::decimal || (digits != kNarrowDigits && digits != kWideDigits) || scale > digits)
    throw Damage("a column's type is unknown");
  return digits == kNarrowDigits ? Type::decimal(scale) : Type::wide_decimal(scale);
}

void append_spelling(std::string& payload, const Spelling& spelling) {
  append_string(payload, spelling.time_format);
  append_string(payload, spelling.time_zone);
  append_string(payload, spelling.query);
  append<std::uint16_t>(payload, spelling.columns.size());
  for (const SpelledColumn& column : spelling.columns) append_spelled_column(payload, column);
}

void append_input(std::string& payload, const CaptureHeader& header) {
  const std::optional<Spelling>& spelling = header.spelling;
  append_string(payload, header.name);
  append<std::uint8_t>(payload, header.has_clock);
  append<std::uint16_t>(payload, header.time_column.value_or(kNoColumn));
  append<std::uint32_t>(payload, header.time_unit.value_or(0));
  append<std::uint16_t>(payload, header.columns.size());
  for (std::size_t i = 0; i < header.columns.size(); ++i) {
    const Column& column = header.columns[i];
    const ColumnReading reading =
        spelling && i < spelling->readings.size() ? spelling->readings[i] : ColumnReading{};
    append_string(payload, column.name);
    append_type(payload, column.type);
    append<std::uint8_t>(payload, flag(column.nullable, kNullable) | flag(reading.is_declared, kDeclared) |
                                      flag(reading.may_be_text, kMayBeText));
  }
  const unsigned how_spelled = !spelling ? 0
                                         : kSpelled | flag(spelling->is_open_ended, kOpenEnded) |
                                               flag(spelling->is_complete, kComplete);
  append<std::uint8_t>(payload, how_spelled | flag(header.is_lookup, kLookup));
  if (spelling) append_spelling(payload, *spelling);
}

std::vector<ColumnReading> take_clock_and_columns(ByteCursor& cursor, std::uint32_t version,
                                                  CaptureHeader& header) {
  header.has_clock = cursor.take<std::uint8_t>() != 0;
  if (const auto column = cursor.take<std::uint16_t>(); column != kNoColumn) header.time_column = column;
  if (const auto unit = cursor.take<std::uint32_t>(); unit != 0) header.time_unit = unit;
  std::vector<ColumnReading> readings;
  for (auto left = cursor.take<std::uint16_t>(); left > 0; --left) {
    Column& column = header.columns.emplace_back();
    column.name = cursor.take_string();
    column.type = take_type(cursor, version);
    const auto flags = cursor.take<std::uint8_t>();
    column.nullable = (flags & kNullable) != 0;
    readings.push_back({(flags & kDeclared) != 0, (flags & kMayBeText) != 0});
  }
  return readings;
}

void take_input(ByteCursor& cursor, std::uint32_t version, CaptureHeader& header) {
  header.name = cursor.take_string();
  std::vector<ColumnReading> readings = take_clock_and_columns(cursor, version, header);
  const auto flags = cursor.take<std::uint8_t>();
  if ((flags & ~(kSpelled | kOpenEnded | kComplete | kLookup)) != 0)
    throw Damage("an input's flags are unknown");
  header.is_lookup = (flags & kLookup) != 0;
  if ((flags & kSpelled) == 0) return;
  Spelling& spelling = header.spelling.emplace();
  spelling.is_open_ended = (flags & kOpenEnded) != 0;
  spelling.is_complete = (flags & kComplete) != 0;
  spelling.readings = std::move(readings);
  spelling.time_format = cursor.take_string();
  spelling.time_zone = cursor.take_string();
  spelling.query = cursor.take_string();
  for (auto left = cursor.take<std::uint16_t>(); left > 0; --left)
    spelling.columns.push_back(take_spelled_column(cursor));
}

}  // namespace

CaptureHeader header_of_inputs(std::vector<CaptureHeader> inputs) {
  return {.columns = {{"input", Type::integer, false}}, .has_clock = true, .inputs = std::move(inputs)};
}

void encode_header(const CaptureHeader& header, std::string& payload) {
  if (const char* flaw = flaw_in(header)) throw std::invalid_argument(std::string("cannot record: ") + flaw);
  append<std::uint16_t>(payload, 1 + header.inputs.size());
  append_input(payload, header);
  for (const CaptureHeader& input : header.inputs) append_input(payload, input);
  append<std::uint32_t>(payload, header.settings.size());
  for (const auto& [name, value] : header.settings) {
    append_string(payload, name);
    append_string(payload, value);
  }
}

CaptureHeader decode_header(std::string_view payload, std::uint32_t version) {
  ByteCursor cursor(payload);
  CaptureHeader header;
  if (version == 1) {
    take_clock_and_columns(cursor, version, header);
  } else if (const std::size_t count = cursor.take<std::uint16_t>(); count > 0) {
    take_input(cursor, version, header);
    while (header.inputs.size() + 1 < count) take_input(cursor, version, header.inputs.emplace_back());
  } else {
    throw Damage("it has no input");
  }
  for (auto left = cursor.take<std::uint32_t>(); left > 0; --left) {
    const std::string name{cursor.take_string()};
    header.settings[name] = cursor.take_string();
  }
  cursor.expect_end();
  if (const char* flaw = flaw_in(header)) throw Damage(flaw);
  return header;
}

void append_spelled_column(std::string& payload, const SpelledColumn& column) {
  append_string(payload, column.name);
  append<std::uint8_t>(payload, column.is_object);
  append<std::uint16_t>(payload, column.specimens.size());
  for (const Specimen& specimen : column.specimens) {
    append<std::uint16_t>(payload, Form(Form::kText, specimen.style).bits());
    append_string(payload, specimen.text);
    append<std::uint64_t>(payload, specimen.count);
  }
}

SpelledColumn take_spelled_column(ByteCursor& cursor) {
  SpelledColumn column{std::string(cursor.take_string())};
  column.is_object = cursor.take<std::uint8_t>() != 0;
  for (auto left = cursor.take<std::uint16_t>(); left > 0; --left) {
    const Form form(cursor.take<std::uint16_t>());
    column.specimens.push_back(
        {std::string(cursor.take_string()), form.style(), cursor.take<std::uint64_t>()});
  }
  return column;
}

}  // namespace weir::detail
