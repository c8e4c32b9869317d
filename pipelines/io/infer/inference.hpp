// From the values that a column has shown to its type.
#pragma once

#include <vector>

#include "io/infer/survey.hpp"

namespace weir::detail {

/// What is known of a column besides its values.
struct ColumnUse {
  bool is_amount = false;
  /// The input writes numbers in strings as a habit, so digits in a string are not meant as text.
  bool quotes_numbers = false;
};

/// The types that would make sense of the column, likeliest first. Never empty.
std::vector<Type> plausible_types(const Evidence& evidence, ColumnUse use);

/// The type of a column that holds times, when no format is given.
Type time_column_type(const Evidence& evidence, bool has_unit);

/// Whether the values are times beyond doubt.
bool holds_times(const Evidence& evidence);

}  // namespace weir::detail
