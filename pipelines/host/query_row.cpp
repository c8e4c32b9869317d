#include <algorithm>
#include <stdexcept>

#include "query/parse/diagnostics.hpp"
#include "weir/query/row.hpp"

namespace weir {

std::size_t QueryRow::index_of(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &detail::OutputColumn::name);
  if (found != columns_.end()) return static_cast<std::size_t>(found - columns_.begin());
  std::vector<std::string> names;
  for (const detail::OutputColumn& column : columns_) names.push_back(column.name);
  throw std::out_of_range("the row has no column " + detail::in_quotes(name) +
                          detail::suggest(name, names, "columns"));
}

QueryRow::Value QueryRow::value(std::size_t column) const {
  if (is_null(column)) return {};
  switch (at(column).type.kind) {
    case detail::TypeKind::real: return get<double>(column);
    case detail::TypeKind::text: return get<std::string_view>(column);
    case detail::TypeKind::boolean: return get<bool>(column);
    case detail::TypeKind::integer:
    case detail::TypeKind::timestamp: break;
  }
  return get<std::int64_t>(column);
}

void QueryRow::no_such_column(std::size_t column) {
  throw std::out_of_range("the row has no column " + std::to_string(column) + "; they count from 0");
}

void QueryRow::wrong_type(const detail::OutputColumn& column, detail::Type wanted) {
  throw std::invalid_argument("the column " + detail::in_quotes(column.name) + " is a " +
                              std::string(name_of(column.type)) + ", not a " + std::string(name_of(wanted)));
}

}  // namespace weir
