// The C++ type in which a StreamColumn holds each type's values.
#pragma once

#include <cstdint>
#include <string_view>

#include "weir/query/wide_word.hpp"

namespace weir::detail {

template <class T>
struct ValueType {
  const char* name;
};

template <class Use>
auto with_value_type(Type type, Use use) {
  switch (type.kind) {
    case TypeKind::real: return use(ValueType<double>{"double"});
    case TypeKind::text: return use(ValueType<std::string_view>{"std::string_view"});
    case TypeKind::boolean: return use(ValueType<std::uint8_t>{"std::uint8_t"});
    case TypeKind::wide_decimal: return use(ValueType<Int128>{"__int128"});
    case TypeKind::integer:
    case TypeKind::decimal:
    case TypeKind::timestamp: break;
  }
  return use(ValueType<std::int64_t>{"std::int64_t"});
}

}  // namespace weir::detail
