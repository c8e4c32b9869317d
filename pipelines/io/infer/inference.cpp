#include "io/infer/inference.hpp"

#include "io/time/civil.hpp"
#include "io/time/format_advice.hpp"

namespace weir::detail {
namespace {

Type number_type(const Evidence& seen) {
  return seen.decimals() + seen[Evidence::non_finite] + seen[Evidence::oversized] > 0 ? Type::real
                                                                                      : Type::integer;
}

std::uint64_t text_times(const Evidence& seen) {
  return seen[Evidence::instant] + seen[Evidence::date_or_time];
}

std::vector<Type> types_with_numbers(const Evidence& seen, ColumnUse use) {
  const Type number = number_type(seen);
  const std::uint64_t strays =
      seen.values - seen.numbers() - seen[Evidence::non_finite] - seen[Evidence::dash];
  const bool is_mostly_numbers = seen.numbers() >= strays;
  if (!is_mostly_numbers && !use.is_amount) return {Type::text};
  if (!is_mostly_numbers) return {Type::text, number};

  const std::uint64_t changed_as_doubles = seen[Evidence::long_integer] + seen[Evidence::padded] +
                                           seen[Evidence::oversized] + seen[Evidence::padded_real] +
                                           seen[Evidence::beyond_double];
  if (number == Type::real && changed_as_doubles > 0) {
    if (use.is_amount || (use.is_only_ordered && seen.decimals() > 0)) return {number, Type::text};
    return {Type::text, number};
  }

  // Codes may be all digits by chance, but they have no decimals.
  const bool looks_like_codes = strays + seen[Evidence::padded] > 0 ||
                                (seen.numbers_in_strings == seen.numbers() && !use.quotes_numbers);
  const bool has_decimals = seen.decimals() > 0 && seen.decimals() >= strays;
  if (looks_like_codes && !has_decimals && !use.is_amount) return {Type::text, number};
  if (looks_like_codes || seen.numbers_in_strings + seen[Evidence::dash] > 0) return {number, Type::text};
  return {number};
}

}  // namespace

std::vector<Type> plausible_types(const Evidence& seen, ColumnUse use) {
  if (seen.values == seen[Evidence::dash]) {
    if (use.is_amount) return {Type::real, Type::text, Type::timestamp, Type::boolean};
    return {Type::text, Type::real, Type::boolean, Type::timestamp};
  }
  if (seen.numbers() > 0) return types_with_numbers(seen, use);
  if (seen[Evidence::non_finite] == seen.values) return {Type::real, Type::text};
  if (seen[Evidence::boolean] == seen.values) return {Type::boolean, Type::text};
  if (text_times(seen) == seen.values && seen[Evidence::instant] > 0) return {Type::timestamp, Type::text};
  if (text_times(seen) * 2 >= seen.values) return {Type::text, Type::timestamp};
  if (seen[Evidence::boolean] * 2 >= seen.values) return {Type::text, Type::boolean};
  return {Type::text};
}

Type time_column_type(const Evidence& seen, bool has_unit) {
  if (seen.values == 0) return has_unit ? Type::integer : Type::timestamp;
  if (seen.numbers() == 0 || seen.numbers() < text_times(seen)) return Type::timestamp;
  return seen.decimals() > 0 ? Type::real : Type::integer;
}

bool holds_times(const Evidence& seen) {
  return seen.values > 0 && (text_times(seen) * 2 > seen.values ||
                             (seen.numbers() * 2 > seen.values && seen.time_unit().has_value()));
}

bool holds_dates(const Evidence& seen, const std::string& format) {
  if (seen.values == 0 || seen[Evidence::instant] > 0) return false;
  std::optional<CivilTime> time = parse_usual_time(seen.first_value);
  if (!time && !format.empty() && format != "%s") time = parse_formatted_time(seen.first_value, format);
  if (!time) {
    const std::vector<std::string> formats = formats_that_read(seen.first_value);
    if (!formats.empty()) time = parse_formatted_time(seen.first_value, formats.front());
  }
  return time && time->has_date && !time->has_time;
}

bool holds_times_of_day(const Evidence& seen) {
  const std::optional<CivilTime> time = parse_usual_time(seen.first_value);
  return time && !time->has_date && seen[Evidence::instant] == 0;
}

}  // namespace weir::detail
