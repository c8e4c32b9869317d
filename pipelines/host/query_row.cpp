#include <algorithm>
#include <stdexcept>

#include "io/output/numbers.hpp"
#include "query/parse/diagnostics.hpp"
#include "weir/query/row.hpp"
#include "weir/query/wide_word.hpp"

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
    case detail::TypeKind::decimal:
    case detail::TypeKind::wide_decimal:
    case detail::TypeKind::real: return get<double>(column);
    case detail::TypeKind::text: return get<std::string_view>(column);
    case detail::TypeKind::boolean: return get<bool>(column);
    case detail::TypeKind::integer:
    case detail::TypeKind::timestamp: break;
  }
  return get<std::int64_t>(column);
}

double QueryRow::decimal_as_double(detail::Type type, detail::Word word) noexcept {
  return detail::nearest_double(units_of(type, word), type.scale);
}

detail::Int128 QueryRow::units_as(const detail::OutputColumn& column, detail::Word word,
                                  detail::Type wanted) {
  const detail::Type type = column.type;
  if (!type.is_decimal() && type != detail::Type::integer) wrong_type(column, wanted);
  const detail::Int128 given = units_of(type, word);
  const auto units = detail::rescaled(given, type.scale, wanted.scale);
  if (units && detail::rescaled(*units, wanted.scale, type.scale) == given &&
      (wanted.may_point() || detail::fits_64_bits(*units)))
    return *units;
  throw std::range_error("the column " + detail::in_quotes(column.name) + " is " +
                         value_text(type, word, {}) + ", which a " + name_of(wanted) + " cannot hold");
}

void QueryRow::no_such_column(std::size_t column) {
  throw std::out_of_range("the row has no column " + std::to_string(column) + "; they count from 0");
}

void QueryRow::wrong_type(const detail::OutputColumn& column, detail::Type wanted) {
  throw std::invalid_argument("the column " + detail::in_quotes(column.name) + " is a " +
                              name_of(column.type) + ", not a " + name_of(wanted));
}

}  // namespace weir
