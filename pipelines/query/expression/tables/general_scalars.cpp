// Scalars on values of any type: choices, comparisons, logic and conversions.
#include "query/expression/kernels/comparison.hpp"
#include "query/expression/kernels/conversion.hpp"
#include "query/expression/tables/tables.hpp"

namespace weir::detail::expr {
namespace {

using namespace kernels;
using std::int64_t;

Type as_second(std::span<const Expression> args) { return args[1].type; }

constexpr Signature kTwoAlike{{Takes::alike}, as_first, 2};
constexpr Signature kOneOrMore{{Takes::alike}, as_first, 1, kAnyNumber};
constexpr Signature kTwoOrMore{{Takes::alike}, as_first, 2, kAnyNumber};
constexpr Signature kRelation{{Takes::alike}, always<Type::boolean>, 2};
constexpr Signature kLogic{{Takes::boolean}, as_first, 1, 2};

constexpr auto& kLeast = kKernels<least<int64_t>, least<double>, least<String>, least<Exact>>;
constexpr auto& kGreatest = kKernels<greatest<int64_t>, greatest<double>, greatest<String>, greatest<Exact>>;

constexpr Scalar kGeneralFunctions[] = {
    {"coalesce", kOneOrMore, {}, Code::coalesce},
    {"ifnull", kTwoAlike, {}, Code::coalesce},
    {"nullif", kTwoAlike, {}, Code::nullif},
    {"if", {{Takes::boolean, Takes::alike}, as_second, 3}, {}, Code::choose},
    {"least", kOneOrMore, kLeast},
    {"greatest", kOneOrMore, kGreatest},
    {"min", kTwoOrMore, kLeast},  // As in Esper. With one argument, these two are aggregates.
    {"max", kTwoOrMore, kGreatest},
};

// The checker turns > and >= round.
constexpr Scalar kGeneralOperators[] = {
    {"=", kRelation, kKernels<equal<int64_t>, equal<double>, equal<String>, equal<Exact>>},
    {"!=", kRelation, kKernels<unequal<int64_t>, unequal<double>, unequal<String>, unequal<Exact>>},
    {"<", kRelation, kKernels<less<int64_t>, less<double>, less<String>, less<Exact>>},
    {"<=", kRelation, kKernels<at_most<int64_t>, at_most<double>, at_most<String>, at_most<Exact>>},
    {"is", kRelation, {}, Code::is},
    {"in", {{Takes::alike}, always<Type::boolean>, 2, kAnyNumber}, {}, Code::in},
    {"not", kLogic, {}, Code::logical_not},
    {"and", kLogic, {}, Code::logical_and},
    {"or", kLogic, {}, Code::logical_or},

    {"convert", kGivenByCaller, kKernels<integer_to_real, convert>},
    {"try", kGivenByCaller, kKernels<try_convert>},
    {"widen", kGivenByCaller, kKernels<widen>},
    {"widen to compare", kGivenByCaller, kKernels<widen_to_compare>},
    {"decimal to double", kGivenByCaller, kKernels<decimal_to_real>},
    {"decimal to time", kGivenByCaller, kKernels<decimal_to_time>},
    {"to units", kGivenByCaller, kKernels<time_to_integer, time_to_real>},
    {"from units", kGivenByCaller, kKernels<integer_to_time, real_to_time>},
    {"mark", kGivenByCaller, kKernels<mark_of_real>},
    {"reverse", kGivenByCaller, kKernels<reversed_mark>},
};

}  // namespace

constinit const ScalarFamily kGeneralScalars{kGeneralFunctions, kGeneralOperators};

}  // namespace weir::detail::expr
