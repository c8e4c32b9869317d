#include "state/saved_types.hpp"

#include <algorithm>
#include <iterator>

#include "weir/base/units.hpp"

namespace weir::cli {
namespace {

/// The format numbers them so, whatever becomes of the enumeration.
constexpr TypeKind kSavedKinds[] = {TypeKind::integer,     TypeKind::real,      TypeKind::text,
                                    TypeKind::boolean,     TypeKind::timestamp, TypeKind::decimal,
                                    TypeKind::wide_decimal};

}  // namespace

void save_type(Saver& saver, Type type) {
  saver.put(std::ranges::find(kSavedKinds, type.kind) - std::begin(kSavedKinds), type.scale);
}

Type load_type(Loader& saved) {
  const auto kind = saved.get<std::size_t>();
  const auto scale = saved.get<std::uint8_t>();
  Loader::require(kind < std::size(kSavedKinds) && scale <= kWideDigits);
  return {kSavedKinds[kind], scale};
}

void save_columns(Saver& saver, const std::vector<Column>& columns) {
  saver.put(columns.size());
  for (const Column& column : columns) {
    saver.put_text(column.name);
    save_type(saver, column.type);
  }
}

std::vector<Column> load_columns(Loader& saved) {
  std::vector<Column> columns(saved.count());
  for (Column& column : columns) {
    column.name = saved.text();
    column.type = load_type(saved);
  }
  return columns;
}

}  // namespace weir::cli
