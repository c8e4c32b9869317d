// Scalars on numbers.
#include "query/expression/kernels/decimals.hpp"
#include "query/expression/kernels/numbers.hpp"
#include "query/expression/tables/tables.hpp"

namespace weir::detail::expr {
namespace {

using namespace kernels;

Type type_of_sum(std::span<const Expression> args) {
  return args[0].type.is_decimal() ? Type::wide_decimal(args[0].type.scale) : args[0].type;
}

Type type_of_product(std::span<const Expression> args) {
  const Type left = args[0].type;
  const Type right = args[1].type;
  return left.is_decimal() || right.is_decimal() ? Type::wide_decimal(left.scale + right.scale) : left;
}

/// A decimal sheds the digits that are sure to be zeros, which leaves room for a product.
Type type_of_rounded(std::span<const Expression> args) {
  const Type type = args[0].type;
  if (!type.is_decimal()) return type;
  if (args.size() == 1) return Type::wide_decimal(0);
  if (args[1].code != Code::constant) return Type::wide_decimal(type.scale);
  return Type::wide_decimal(
      static_cast<int>(std::clamp<std::int64_t>(integer_of(args[1].detail), 0, type.scale)));
}

constexpr Signature kNumber{{Takes::number}, as_first};
constexpr Signature kTwoNumbers{{Takes::number}, as_first, 2};
constexpr Signature kSum{{Takes::number}, type_of_sum, 2};
constexpr Signature kRounded{{Takes::number}, type_of_rounded};
constexpr Signature kReal{{Takes::real}, as_first};
constexpr Signature kTestOfReal{{Takes::real}, always<Type::boolean>};
constexpr Signature kTwoReals{{Takes::real}, as_first, 2};
constexpr Signature kBits{{Takes::whole}, as_first, 2};

constexpr auto& kCeiling = kKernels<round_integer, ceil_real, ceil_decimal>;
constexpr auto& kRemainder =
    kKernels<remainder_by_constant, remainder_of_integers, remainder_of_reals, remainder_of_wide>;

constexpr Scalar kNumberFunctions[] = {
    {"abs", kNumber, kKernels<abs_integer, abs_real, abs_wide>},
    {"sign",
     {{Takes::number}, always<Type::integer>},
     kKernels<sign_of<std::int64_t>, sign_of<double>, sign_of_wide>},
    {"round",
     {{Takes::number, Takes::digits}, type_of_rounded, 1, 2},
     kKernels<round_integer, round_integer_to, round_real, round_real_to, round_decimal, round_decimal_to>},
    {"floor", kRounded, kKernels<round_integer, floor_real, floor_decimal>},
    {"ceil", kRounded, kCeiling},
    {"ceiling", kRounded, kCeiling},
    {"trunc", kRounded, kKernels<round_integer, trunc_real, trunc_decimal>},
    {"mod", kTwoNumbers, kRemainder},
    {"sqrt", kReal, kKernels<square_root>},
    {"ln", kReal, kKernels<natural_log>},
    {"log", {{Takes::real}, as_first, 1, 2}, kKernels<common_log, log_to_base>},
    {"log10", kReal, kKernels<common_log>},
    {"log2", kReal, kKernels<binary_log>},
    {"exp", kReal, kKernels<exponential>},
    {"power", kTwoReals, kKernels<power>},
    {"pow", kTwoReals, kKernels<power>},
    {"isnan", kTestOfReal, kKernels<is_nan>},
    {"isfinite", kTestOfReal, kKernels<is_finite>},
};

constexpr Scalar kNumberOperators[] = {
    {"negate", kNumber, kKernels<negate_integer, negate_real, negate_wide>},
    {"+", kSum, kKernels<add_integers, add_reals, add_narrow, add_wide>},
    {"-", kSum, kKernels<subtract_integers, subtract_reals, subtract_narrow, subtract_wide>},
    {"*",
     {{Takes::number}, type_of_product, 2},
     kKernels<multiply_integers, multiply_reals, multiply_narrow, multiply_wide>},
    {"/", kTwoReals, kKernels<divide_reals>},
    {"%", kTwoNumbers, kRemainder},
    {"&", kBits, kKernels<bit_and>},
    {"|", kBits, kKernels<bit_or>},
    {"<<", kBits, kKernels<shift_left>},
    {">>", kBits, kKernels<shift_right>},
    {"canonical", kGivenByCaller, kKernels<canonical_real>},
};

}  // namespace

constinit const ScalarFamily kNumberScalars{kNumberFunctions, kNumberOperators};

}  // namespace weir::detail::expr
