#include "io/infer/inference.hpp"

namespace weir::detail {
namespace {

Type number_type(const Evidence& seen) {
  return seen[Evidence::real] + seen[Evidence::non_finite] + seen[Evidence::oversized] > 0 ? Type::real
                                                                                           : Type::integer;
}

std::uint64_t text_times(const Evidence& seen) {
  return seen[Evidence::instant] + seen[Evidence::date_or_time];
}

std::vector<Type> types_with_numbers(const Evidence& seen, ColumnUse use) {
  const Type number = number_type(seen);
  const std::uint64_t strays = seen.values - seen.numbers() - seen[Evidence::non_finite];
  const bool is_mostly_numbers = seen.numbers() >= strays;
  if (!is_mostly_numbers && !use.is_amount) return {Type::text};
  if (!is_mostly_numbers) return {Type::text, number};

  // Codes may be all digits by chance, but they have no decimals.
  const bool looks_like_codes = strays + seen[Evidence::padded] + seen[Evidence::oversized] > 0 ||
                                (seen.numbers_in_strings == seen.numbers() && !use.quotes_numbers);
  const bool has_decimals = seen[Evidence::real] > strays + seen[Evidence::padded] ||
                            (seen[Evidence::real] > 0 && seen[Evidence::real] == strays);
  if (looks_like_codes && !has_decimals && !use.is_amount) return {Type::text, number};
  if (looks_like_codes || seen.numbers_in_strings > 0) return {number, Type::text};
  return {number};
}

}  // namespace

std::vector<Type> plausible_types(const Evidence& seen, ColumnUse use) {
  if (seen.values == 0) {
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
  return seen[Evidence::real] > 0 ? Type::real : Type::integer;
}

bool holds_times(const Evidence& seen) {
  return seen.values > 0 && (text_times(seen) * 2 > seen.values ||
                             (seen.numbers() * 2 > seen.values && seen.time_unit().has_value()));
}

}  // namespace weir::detail
