#include "query/expression/scalars.hpp"

#include <algorithm>

#include "query/expression/kernels/adapter.hpp"
#include "query/expression/kernels/comparison.hpp"
#include "query/expression/kernels/conversion.hpp"
#include "query/expression/kernels/numbers.hpp"
#include "query/expression/kernels/text.hpp"

namespace weir::detail::expr {
namespace {

using namespace kernels;
using std::int64_t;

Type as_first(std::span<const Expression> args) { return args[0].type; }

template <Type kType>
Type always(std::span<const Expression> /*args*/) {
  return kType;
}

constexpr Signature kNumber{{Takes::number}, as_first};
constexpr Signature kTwoNumbers{{Takes::number}, as_first, 2};
constexpr Signature kNumberAndDigits{{Takes::number, Takes::digits}, as_first, 1, 2};
constexpr Signature kReal{{Takes::real}, as_first};
constexpr Signature kTwoReals{{Takes::real}, as_first, 2};
constexpr Signature kOneOrMore{{Takes::alike}, as_first, 1, kAnyNumber};
constexpr Signature kTwoOrMore{{Takes::alike}, as_first, 2, kAnyNumber};
constexpr Signature kRelation{{Takes::alike}, always<Type::boolean>, 2};
constexpr Signature kLogic{{Takes::boolean}, as_first, 1, 2};
constexpr Signature kGivenByCaller{{Takes::alike}, nullptr, 1, 2};

constexpr auto& kLeast = kKernels<least<int64_t>, least<double>, least<String>>;
constexpr auto& kGreatest = kKernels<greatest<int64_t>, greatest<double>, greatest<String>>;
constexpr auto& kRemainder = kKernels<remainder_by_constant, remainder_of_integers, remainder_of_reals>;

constexpr Scalar kFunctions[] = {
    {"coalesce", kOneOrMore, {}, Code::coalesce},
    {"least", kOneOrMore, kLeast},
    {"greatest", kOneOrMore, kGreatest},
    {"min", kTwoOrMore, kLeast},  // As in Esper. With one argument, these two are aggregates.
    {"max", kTwoOrMore, kGreatest},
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

// Under the parser's names. The checker turns > and >= round.
constexpr Scalar kOperators[] = {
    {"=", kRelation, kKernels<equal<int64_t>, equal<double>, equal<String>>},
    {"!=", kRelation, kKernels<unequal<int64_t>, unequal<double>, unequal<String>>},
    {"<", kRelation, kKernels<less<int64_t>, less<double>, less<String>>},
    {"<=", kRelation, kKernels<at_most<int64_t>, at_most<double>, at_most<String>>},
    {"is", kRelation, {}, Code::is},
    {"in", {{Takes::alike}, always<Type::boolean>, 2, kAnyNumber}, {}, Code::in},
    {"not", kLogic, {}, Code::logical_not},
    {"and", kLogic, {}, Code::logical_and},
    {"or", kLogic, {}, Code::logical_or},
    {"negate", kNumber, kKernels<negate_integer, negate_real>},
    {"+", kTwoNumbers, kKernels<add_integers, add_reals>},
    {"-", kTwoNumbers, kKernels<subtract_integers, subtract_reals>},
    {"*", kTwoNumbers, kKernels<multiply_integers, multiply_reals>},
    {"/", kTwoReals, kKernels<divide_reals>},
    {"%", kTwoNumbers, kRemainder},
    {"||", {{Takes::text}, as_first, 2}, kKernels<join>},
    {"like", {{Takes::text}, always<Type::boolean>, 2, 3}, kKernels<like, like_with_escape>},

    // No query spells these.
    {"convert", kGivenByCaller, kKernels<integer_to_real, convert>},
    {"to units", kGivenByCaller, kKernels<time_to_integer, time_to_real>},
    {"from units", kGivenByCaller, kKernels<integer_to_time, real_to_time>},
    {"bucket", kGivenByCaller, kKernels<bucket_start>},
    {"mark", kGivenByCaller, kKernels<mark_of_real>},
    {"reverse", kGivenByCaller, kKernels<reversed_mark>},
    {"canonical", kGivenByCaller, kKernels<canonical_real>},
};

const Scalar* find_in(std::span<const Scalar> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Scalar::name);
  return found == table.end() ? nullptr : &*found;
}

bool holds(std::optional<Storage> storage, Type type) { return !storage || storage == type.storage(); }

bool suits(const Kernel& kernel, const Expression& call, bool folds) {
  if (!holds(kernel.gives, call.type) || (!folds && kernel.arity != call.args.size())) return false;
  for (std::size_t i = 0; i < std::min(kernel.arity, call.args.size()); ++i) {
    if (!holds(kernel.takes[i], call.args[i].type)) return false;
  }
  return true;
}

[[noreturn]] void no_kernel(const Scalar& scalar) {
  throw EvaluationError(in_quotes(scalar.name) + " is not defined for these arguments");
}

}  // namespace

std::span<const Scalar> scalar_functions() noexcept { return kFunctions; }
const Scalar* find_function(std::string_view name) noexcept { return find_in(kFunctions, name); }
const Scalar* find_operator(std::string_view name) noexcept { return find_in(kOperators, name); }

void bind_kernel(Expression& call, const Scalar& scalar) {
  for (const Kernel* kernel : scalar.kernels) {
    if (!suits(*kernel, call, scalar.signature.most == kAnyNumber)) continue;
    if (kernel->compile != nullptr) {
      const Expression& arg = call.args[kernel->compiled];
      if (arg.code == Code::constant && !arg.nullable) call.state = kernel->compile(arg.detail);
      if (!call.state) continue;
    }
    call.kernel = kernel;
    return;
  }
  no_kernel(scalar);
}

const Kernel& kernel_on(Type type, const Scalar& scalar) {
  for (const Kernel* kernel : scalar.kernels) {
    if (holds(kernel->takes[0], type)) return *kernel;
  }
  no_kernel(scalar);
}

}  // namespace weir::detail::expr
