#include "io/market/field_table.hpp"

#include <algorithm>
#include <limits>

#include "io/bytes/encoding.hpp"
#include "io/market/message_bytes.hpp"
#include "weir/base/assert.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {
namespace {

Type type_of_field(FieldKind kind) {
  switch (kind) {
    case FieldKind::wide_id: return Type::wide_decimal(0);
    case FieldKind::time: return Type::timestamp;
    case FieldKind::price_4: return Type::decimal(4);
    case FieldKind::price_8: return Type::decimal(8);
    case FieldKind::price_9: return Type::decimal(9);
    case FieldKind::text: return Type::text;
    case FieldKind::count:
    case FieldKind::id:
    case FieldKind::difference:
    case FieldKind::derived: break;
  }
  return Type::integer;
}

}  // namespace

Word padded_text(std::string_view field, TextBuffer& long_text) {
  field = field.substr(0, field.find('\0'));
  field = field.substr(0, field.find_last_not_of(' ') + 1);
  if (field.empty()) return 0;
  return is_utf8(field) ? long_text.add(field) : long_text.add(to_utf8(field));
}

void FieldTable::add(std::uint8_t type, std::string_view name, FieldKind kind, std::size_t offset,
                     std::size_t size) {
  WEIR_ASSERT(size > 0 && size <= sizeof(Word));
  auto index = static_cast<std::size_t>(std::ranges::find(columns_, name, &Column::name) - columns_.begin());
  if (index == columns_.size()) fields_[add_derived(name, type_of_field(kind))].kind = kind;
  WEIR_ASSERT(columns_[index].type == type_of_field(kind));
  fields_[index].places[type] = {static_cast<std::uint16_t>(offset), static_cast<std::uint8_t>(size),
                                 static_cast<std::uint8_t>(8 * (sizeof(Word) - size))};
}

std::size_t FieldTable::add_derived(std::string_view name, Type type) {
  columns_.push_back({std::string(name), type});
  fields_.emplace_back();
  return columns_.size() - 1;
}

bool FieldTable::fill(std::size_t column, std::span<const char* const> messages, bool are_alike,
                      ColumnOfRows into, TextBuffer& long_text) const {
  const Field& field = fields_[column];
  const auto fill_from = [&](auto place_of) {
    return order_ == std::endian::big
               ? fill_as<std::endian::big>(field.kind, messages, place_of, into, long_text)
               : fill_as<std::endian::little>(field.kind, messages, place_of, into, long_text);
  };
  const auto by_type = [places = field.places.data(), type_at = type_at_](const char* message) {
    return places[byte_at(message + type_at)];
  };
  if (!are_alike) return fill_from(by_type);
  return fill_from([place = by_type(messages.front())](const char* /*message*/) { return place; });
}

template <std::endian kOrder, class PlaceOf>
bool FieldTable::fill_as(FieldKind kind, std::span<const char* const> messages, PlaceOf place_of,
                         ColumnOfRows into, TextBuffer& long_text) {
  // The field's bits, at the top of a word.
  const auto bits_of = [](const char* field, Place place) {
    return kOrder == std::endian::big ? big_endian_64(field) : little_endian<Word>(field) << place.spare_bits;
  };
  const auto for_each = [&](auto use) {
    for (std::size_t i = 0; i < messages.size(); ++i) {
      const Place place = place_of(messages[i]);
      use(i, messages[i] + place.offset, place);
    }
  };
  Word all_bits = 0;
  const auto put_unsigned = [&](bool has_null) {
    for_each([&](std::size_t i, const char* field, Place place) {
      const Word value = bits_of(field, place) >> place.spare_bits;
      const bool is_missing = place.size == 0 || (has_null && value == ~Word{0});
      into.put(i, value, is_missing);
      all_bits |= is_missing ? 0 : value;
    });
  };

  switch (kind) {
    case FieldKind::count:
    case FieldKind::id:
    case FieldKind::price_4:
    case FieldKind::price_8: put_unsigned(false); break;
    case FieldKind::time: put_unsigned(true); break;
    case FieldKind::difference:
    case FieldKind::price_9:
      for_each([&](std::size_t i, const char* field, Place place) {
        const std::int64_t value = integer_of(bits_of(field, place)) >> place.spare_bits;
        into.put(i, word_of(value), place.size == 0 || value == std::numeric_limits<std::int64_t>::max());
      });
      break;
    case FieldKind::wide_id:
      for_each([&](std::size_t i, const char* field, Place place) {
        const Int128 value = place.size == 0 ? 0 : bits_of(field, place) >> place.spare_bits;
        into.put(i, word_for_units(Type::wide_decimal(0), value, long_text).value_or(0), place.size == 0);
      });
      break;
    case FieldKind::text:
      for_each([&](std::size_t i, const char* field, Place place) {
        const bool is_usual = place.size <= 1 && (place.size == 0 || (*field > ' ' && *field <= '~'));
        const Word value = is_usual ? short_text({field, 1}) : padded_text({field, place.size}, long_text);
        into.put(i, value, place.size == 0 || value == 0);
      });
      break;
    case FieldKind::derived: WEIR_ASSERT(false); break;
  }
  return integer_of(all_bits) >= 0;
}

}  // namespace weir::detail
