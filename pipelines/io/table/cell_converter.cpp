#include "io/table/cell_converter.hpp"

#include <cmath>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/numeral.hpp"
#include "io/time/epoch.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {
namespace {

Fault fault_in(const ColumnBinding& binding, std::string_view text, const std::string& objection) {
  return {binding.name, cite(text) + " " + objection, std::nullopt};
}

/// For a value that the column's type cannot hold and `roomier` can.
Fault misfit(const ColumnBinding& binding, std::string_view text, const std::string& objection, Type roomier,
             bool is_code = false) {
  Fault fault = fault_in(binding, text, objection);
  if (binding.inferred && (roomier != Type::text || binding.may_be_text || is_code)) {
    fault.cause += "; to accept it, give " + schema_option(binding.name, roomier);
    fault.wider = Column{binding.name, roomier};
  }
  return fault;
}

std::optional<std::int64_t> whole_value(const ParsedNumber& number) {
  if (number.kind == NumberKind::integer || number.kind == NumberKind::padded) return number.integer;
  constexpr double kExactBelow = 0x1p53;
  if (number.kind != NumberKind::real || number.real != std::trunc(number.real)) return std::nullopt;
  if (std::abs(number.real) < kExactBelow) return static_cast<std::int64_t>(number.real);
  const auto value = scale_decimal(number.plain, 1);
  return value && is_event_time(*value) ? value : std::nullopt;
}

std::optional<Fault> store_boolean(const ColumnBinding& binding, std::string_view text, Word* row) {
  auto value = parse_boolean(text);
  if (!value && !binding.inferred) {
    const std::string word = lowered(text);
    if (word == "1" || word == "t" || word == "y" || word == "yes") value = true;
    if (word == "0" || word == "f" || word == "n" || word == "no") value = false;
  }
  if (!value) return misfit(binding, text, "is not true or false", Type::text);
  row[binding.slot] = *value ? 1 : 0;
  return std::nullopt;
}

std::optional<Fault> store_decimal(const ColumnBinding& binding, std::string_view text,
                                   const ParsedNumber& number, Word* row, TextBuffer& long_text) {
  const auto numeral = Numeral::of(number.plain);
  if (!numeral) return misfit(binding, text, "is not a decimal", Type::real);
  // Only a type that the user chose may round. The format's own gives way to one with more places.
  constexpr int kRoomyScale = 18;
  const auto places =
      static_cast<std::int64_t>(numeral->fraction.find_last_not_of('0') + 1) - numeral->exponent;
  if (binding.inferred && !binding.is_exact_time && binding.type.scale < kRoomyScale &&
      places > binding.type.scale)
    return misfit(binding, text, "has too many places for a " + name_of(binding.type),
                  Type::wide_decimal(kRoomyScale));
  const auto units = numeral->units(binding.type.scale);
  if (!units) return fault_in(binding, text, "has more than 38 digits as a " + name_of(binding.type));
  const auto word = word_for_units(binding.type, *units, long_text);
  if (!word) {
    const Type wide = Type::wide_decimal(binding.type.scale);
    const std::string objection = "is too large for a " + name_of(binding.type);
    return binding.inferred ? misfit(binding, text, objection, wide)
                            : fault_in(binding, text, objection + "; declare it as a " + name_of(wide));
  }
  row[binding.slot] = *word;
  return std::nullopt;
}

}  // namespace

std::string schema_entry(const std::string& name, Type type) {
  const bool is_plain = name.find_first_of(", \t") == std::string::npos;
  return escaped(is_plain ? name : "`" + name + "`") + " " + name_of(type);
}

std::string schema_option(const std::string& name, Type type) {
  return "--schema '" + schema_entry(name, type) + "'";
}

std::optional<Fault> CellConverter::store(const ColumnBinding& binding, Cell cell, Decimals decimals,
                                          Word* row, TextBuffer& long_text) {
  if (binding.is_clock) row[plan_.time_slot] = word_of(kDawn);
  const std::string_view text = decode_cell(cell, decoded_);
  if (binding.type == Type::text && (!text.empty() || cell.quoting != Quoting::none)) {
    row[binding.slot] = long_text.add(text);
    return std::nullopt;
  }
  const std::string_view value = trimmed(text);
  if (value.empty() ||
      (!is_digit(value.front()) && (spells_null(value) || (value == "-" && binding.type != Type::boolean &&
                                                           binding.type != Type::text)))) {
    if (!binding.is_only_clock) set_null(row, binding.slot);
    if (!binding.is_clock) return std::nullopt;
    return Fault{
        .column = binding.name, .cause = "the time is missing", .wider = {}, .lacks_only_time = true};
  }
  if (binding.type == Type::boolean) return store_boolean(binding, value, row);
  if (binding.type == Type::timestamp) return store_timestamp(binding, value, row);
  return store_number(binding, value, decimals, row, long_text);
}

std::optional<Fault> CellConverter::store_number(const ColumnBinding& binding, std::string_view text,
                                                 Decimals decimals, Word* row, TextBuffer& long_text) {
  const ParsedNumber number = parse_number(text, decimals, plain_);
  if (number.kind == NumberKind::none) return misfit(binding, text, "is not a number", Type::text);
  if (number.kind == NumberKind::ambiguous) {
    return fault_in(binding, text,
                    "may have a decimal comma or a thousands comma; give --decimal-mark , or .");
  }
  if (const char mark = binding.marks.in(decimals) != '\0' ? decimal_mark_in(text, decimals) : '\0';
      mark != '\0' && mark != binding.marks.in(decimals)) {
    return fault_in(binding, text,
                    std::string("has a decimal ") + (mark == ',' ? "comma" : "point") +
                        ", unlike other values of its column; if the other mark parts thousands, give " +
                        "--decimal-mark " + mark);
  }
  if (binding.is_clock) {
    std::optional<Fault> fault = store_time(binding, text, number, row);
    if (fault || binding.is_only_clock) return fault;
  }

  if (binding.type.is_decimal()) return store_decimal(binding, text, number, row, long_text);
  if (binding.type == Type::real) {
    if (binding.may_be_code &&
        (number.kind == NumberKind::padded || is_padded_decimal(number) || is_beyond_double(number)))
      return misfit(binding, text, "would not be the same as a double", Type::text, true);
    row[binding.slot] = word_of(number.real);
  } else if (number.kind == NumberKind::padded && binding.may_be_text) {
    return misfit(binding, text, "would lose its leading zeros as a number", Type::text);
  } else if (number.kind == NumberKind::oversized) {
    return misfit(binding, text, "is too large for a long", binding.may_be_text ? Type::text : Type::real);
  } else if (const auto value = whole_value(number)) {
    row[binding.slot] = word_of(*value);
  } else {
    return misfit(binding, text, "is not a long",
                  binding.has_long_integers && binding.may_be_text ? Type::text : Type::real);
  }
  return std::nullopt;
}

std::optional<Fault> CellConverter::store_time(const ColumnBinding& binding, std::string_view text,
                                               const ParsedNumber& number, Word* row) const {
  const std::optional<Time> time = scale_decimal(number.plain, plan_.time_unit);
  if (plan_.is_unit_inferred && time && (*time < kEarliestEvident || *time > kLatestEvident)) {
    if (const auto unit = evident_unit(number.plain); unit && unit != plan_.time_unit) {
      return fault_in(binding, text,
                      "is a time in " + std::string(name_of_time_unit(*unit)) +
                          ", and the unit of the others is " +
                          std::string(name_of_time_unit(plan_.time_unit)) +
                          "; to read each in its own, give " + schema_option(binding.name, Type::timestamp));
    }
  }
  if (!time || !is_event_time(*time)) return fault_in(binding, text, plan_.times.objection(number.plain));
  row[plan_.time_slot] = word_of(*time);
  return std::nullopt;
}

std::optional<Fault> CellConverter::store_timestamp(const ColumnBinding& binding, std::string_view text,
                                                    Word* row) const {
  const auto time = plan_.times.parse(text);
  if (!time) return misfit(binding, text, plan_.times.objection(text), Type::text);
  row[binding.slot] = word_of(*time);
  if (binding.is_clock) row[plan_.time_slot] = word_of(*time);
  return std::nullopt;
}

}  // namespace weir::detail
