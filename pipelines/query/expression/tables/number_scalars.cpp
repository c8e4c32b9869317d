// Scalars on numbers.
#include "query/expression/kernels/numbers.hpp"
#include "query/expression/tables/tables.hpp"

namespace weir::detail::expr {
namespace {

using namespace kernels;

constexpr Signature kNumber{{Takes::number}, as_first};
constexpr Signature kTwoNumbers{{Takes::number}, as_first, 2};
constexpr Signature kNumberAndDigits{{Takes::number, Takes::digits}, as_first, 1, 2};
constexpr Signature kReal{{Takes::real}, as_first};
constexpr Signature kTwoReals{{Takes::real}, as_first, 2};

constexpr auto& kRemainder = kKernels<remainder_by_constant, remainder_of_integers, remainder_of_reals>;

constexpr Scalar kNumberFunctions[] = {
    {"abs", kNumber, kKernels<abs_integer, abs_real>},
    {"round", kNumberAndDigits, kKernels<round_integer, round_integer_to, round_real, round_real_to>},
    {"floor", kNumber, kKernels<floor_integer, floor_real>},
    {"ceil", kNumber, kKernels<ceil_integer, ceil_real>},
    {"ceiling", kNumber, kKernels<ceil_integer, ceil_real>},
    {"mod", kTwoNumbers, kRemainder},
    {"sqrt", kReal, kKernels<square_root>},
    {"ln", kReal, kKernels<natural_log>},
    {"log10", kReal, kKernels<common_log>},
    {"exp", kReal, kKernels<exponential>},
    {"power", kTwoReals, kKernels<power>},
};

constexpr Scalar kNumberOperators[] = {
    {"negate", kNumber, kKernels<negate_integer, negate_real>},
    {"+", kTwoNumbers, kKernels<add_integers, add_reals>},
    {"-", kTwoNumbers, kKernels<subtract_integers, subtract_reals>},
    {"*", kTwoNumbers, kKernels<multiply_integers, multiply_reals>},
    {"/", kTwoReals, kKernels<divide_reals>},
    {"%", kTwoNumbers, kRemainder},
    {"canonical", kGivenByCaller, kKernels<canonical_real>},
};

}  // namespace

constinit const ScalarFamily kNumberScalars{kNumberFunctions, kNumberOperators};

}  // namespace weir::detail::expr
