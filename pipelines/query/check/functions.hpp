// The functions that a query can call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "query/expression/expression.hpp"

namespace weir::detail {

struct ScalarFunction {
  /// What its arguments must be: any one type, numbers of one type, or doubles.
  enum class Takes : std::uint8_t { alike, numbers, reals };

  std::string_view name;
  Code code;
  Takes takes;
  std::size_t fewest = 1;
  std::size_t most = 1;
};

inline constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();

// With two or more arguments, min and max are least and greatest, as in Esper.
inline constexpr ScalarFunction kScalarFunctions[] = {
    {"coalesce", Code::coalesce, ScalarFunction::Takes::alike, 1, kAnyNumber},
    {"least", Code::least, ScalarFunction::Takes::alike, 1, kAnyNumber},
    {"greatest", Code::greatest, ScalarFunction::Takes::alike, 1, kAnyNumber},
    {"min", Code::least, ScalarFunction::Takes::alike, 2, kAnyNumber},
    {"max", Code::greatest, ScalarFunction::Takes::alike, 2, kAnyNumber},
    {"abs", Code::abs, ScalarFunction::Takes::numbers},
    {"round", Code::round, ScalarFunction::Takes::numbers, 1, 2},
    {"floor", Code::floor, ScalarFunction::Takes::numbers},
    {"ceil", Code::ceil, ScalarFunction::Takes::numbers},
    {"ceiling", Code::ceil, ScalarFunction::Takes::numbers},
    {"mod", Code::remainder, ScalarFunction::Takes::numbers, 2, 2},
    {"sqrt", Code::sqrt, ScalarFunction::Takes::reals},
    {"ln", Code::ln, ScalarFunction::Takes::reals},
    {"log10", Code::log10, ScalarFunction::Takes::reals},
    {"exp", Code::exp, ScalarFunction::Takes::reals},
    {"power", Code::power, ScalarFunction::Takes::reals, 2, 2},
};

}  // namespace weir::detail
