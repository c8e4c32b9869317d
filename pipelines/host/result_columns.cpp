#include "host/result_columns.hpp"

#include <limits>

#include "host/column_values.hpp"

namespace weir::detail {

ResultColumns::ResultColumns(const std::vector<OutputColumn>& columns) {
  for (const OutputColumn& column : columns) columns_.push_back({column.type, column.slot});
}

void ResultColumns::add(const OutputRow& row) {
  for (Gathered& column : columns_) {
    const Word word = row.words[column.slot];
    column.words.push_back(column.type.may_point() && is_long_text(word) ? text_.add(text_of(word)) : word);
    column.nulls.push_back(is_null(row.words, column.slot) ? 1 : 0);
  }
  times_.push_back(row.time == kDawn ? 0 : row.time);
  ops_.push_back(row.op);
  partials_.push_back(row.partial ? 1 : 0);
}

StreamColumn ResultColumns::Gathered::show() {
  return with_value_type(type, [this]<class T>(ValueType<T> /*value*/) {
    auto& typed = std::get<std::vector<T>>(values);
    typed.resize(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        typed[i] = text_of(words[i]);
      } else if constexpr (std::is_same_v<T, double>) {
        typed[i] = nulls[i] != 0 ? std::numeric_limits<double>::quiet_NaN() : real_of(words[i]);
      } else if constexpr (std::is_same_v<T, Int128>) {
        typed[i] = wide_units_of(words[i]);
      } else {
        typed[i] = static_cast<T>(words[i]);
      }
    }
    return StreamColumn(typed, nulls);
  });
}

StreamRows ResultColumns::show() {
  shown_.clear();
  for (Gathered& column : columns_) shown_.push_back(column.show());
  return {partials_.size(), shown_, times_, ops_, partials_};
}

void ResultColumns::clear() noexcept {
  for (Gathered& column : columns_) {
    column.words.clear();
    column.nulls.clear();
  }
  text_.clear();
  times_.clear();
  ops_.clear();
  partials_.clear();
}

}  // namespace weir::detail
