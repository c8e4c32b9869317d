// From the values that a column has shown to its type.
#pragma once

#include <string>
#include <vector>

#include "io/infer/survey.hpp"

namespace weir::detail {

/// What is known of a column besides its values.
struct ColumnUse {
  bool is_amount = false;
  /// The input writes numbers in strings as a habit, so digits in a string are not meant as text.
  bool quotes_numbers = false;
  bool is_only_ordered = false;  ///< The query orders it, and it is no key.
};

/// The types that would make sense of the column, likeliest first. Never empty.
std::vector<Type> plausible_types(const Evidence& evidence, ColumnUse use);

/// The type of a column that holds times, when no format is given.
Type time_column_type(const Evidence& evidence, bool has_unit);

/// Whether the values are times beyond doubt.
bool holds_times(const Evidence& evidence);

/// Whether they are dates with no time, in a usual form, in `format` or in one that could be given.
bool holds_dates(const Evidence& evidence, const std::string& format);

bool holds_times_of_day(const Evidence& evidence);

// In cautions.cpp.

/// With backquotes, unless it is a word.
std::string name_in_query(const std::string& name);

/// For a column of dates with times that the query compares with a time of day.
std::string caution_on_time_of_day(const std::string& column, const std::string& zone);

}  // namespace weir::detail
