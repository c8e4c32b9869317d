#pragma once

#include <limits>
#include <span>
#include <string_view>
#include <variant>

#include "weir/decimal.hpp"
#include "weir/query/columns.hpp"

namespace weir {

/// A result of a query. It, and any text taken from it, is valid during the call that is given it.
class QueryRow {
 public:
  /// Null, long or timestamp (in nanoseconds), double or decimal, string, or bool.
  using Value = std::variant<std::monostate, std::int64_t, double, std::string_view, bool>;

  /// For the engine's use.
  QueryRow(const detail::OutputRow& row, std::span<const detail::OutputColumn> columns) noexcept
      : time(row.time == detail::kDawn ? 0 : row.time),
        op(row.op),
        partial(row.partial),
        words_(row.words),
        columns_(columns) {}

  [[nodiscard]] std::size_t columns() const noexcept { return columns_.size(); }
  /// These throw std::out_of_range for a column that the query does not select.
  [[nodiscard]] std::string_view name(std::size_t column) const { return at(column).name; }
  [[nodiscard]] std::size_t index_of(std::string_view name) const;
  [[nodiscard]] bool is_null(std::size_t column) const { return detail::is_null(words_, at(column).slot); }
  [[nodiscard]] Value value(std::size_t column) const;

  /// `T` is one of Value's types or a Decimal, and a long or a decimal may be read as a double or a
  /// Decimal; otherwise this throws std::invalid_argument. A null reads as NaN, 0, "" or false. A Decimal
  /// that cannot hold the value exactly throws std::range_error.
  template <class T>
  [[nodiscard]] T get(std::size_t column) const {
    using detail::Type;
    using Kind = detail::TypeKind;
    const detail::OutputColumn& found = at(column);
    const detail::Word& word = words_[found.slot];
    if constexpr (std::is_same_v<T, double>) {
      // The word of a null is 0, which spares most values a look at their flag.
      if (found.type.kind == Kind::real && word != 0) [[likely]] {
        return detail::real_of(word);
      }
      if (!found.type.is_number()) wrong_type(found, Type::real);
      if (detail::is_null(words_, found.slot)) return std::numeric_limits<double>::quiet_NaN();
      return found.type.is_decimal() ? decimal_as_double(found.type, word)
                                     : static_cast<double>(detail::integer_of(word));
    } else if constexpr (detail::kIsDecimal<T>) {
      constexpr Type kType =
          sizeof(T) == sizeof(word) ? Type::decimal(T::scale) : Type::wide_decimal(T::scale);
      if (!kType.may_point() && found.type == kType) return {detail::integer_of(word)};
      return {static_cast<decltype(T::units)>(units_as(found, word, kType))};
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      if (found.type.kind != Kind::text) wrong_type(found, Type::text);
      return detail::text_of(word);
    } else if constexpr (std::is_same_v<T, bool>) {
      if (found.type.kind != Kind::boolean) wrong_type(found, Type::boolean);
      return word != 0;
    } else {
      static_assert(std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) == 8,
                    "get: the type must be std::int64_t, double, std::string_view, bool or weir::Decimal");
      if (found.type.kind != Kind::integer && found.type.kind != Kind::timestamp)
        wrong_type(found, Type::integer);
      return detail::integer_of(word);
    }
  }

  /// Looks the name up each time.
  template <class T>
  [[nodiscard]] T get(std::string_view name) const {
    return get<T>(index_of(name));
  }

  std::int64_t time;  ///< The clock, or 0 if there is none.
  Op op;
  bool partial;

 private:
  [[nodiscard]] const detail::OutputColumn& at(std::size_t column) const {
    if (column >= columns_.size()) no_such_column(column);
    return columns_[column];
  }
  // Static, so that a row can stay in registers.
  static double decimal_as_double(detail::Type type, detail::Word word) noexcept;
  static detail::Int128 units_as(const detail::OutputColumn& column, detail::Word word, detail::Type wanted);
  [[noreturn]] static void no_such_column(std::size_t column);
  [[noreturn]] static void wrong_type(const detail::OutputColumn& column, detail::Type wanted);

  const detail::Word* words_;
  std::span<const detail::OutputColumn> columns_;
};

}  // namespace weir
