#include "query/expression/scalars.hpp"

#include <algorithm>

#include "query/expression/tables/tables.hpp"

namespace weir::detail::expr {
namespace {

constexpr const ScalarFamily* kFamilies[] = {&kGeneralScalars, &kNumberScalars, &kTextScalars, &kTimeScalars};

const Scalar* find_in(std::span<const Scalar> ScalarFamily::*table, std::string_view name) {
  for (const ScalarFamily* family : kFamilies) {
    const auto found = std::ranges::find(family->*table, name, &Scalar::name);
    if (found != (family->*table).end()) return &*found;
  }
  return nullptr;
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

std::vector<std::string> scalar_function_names() {
  std::vector<std::string> names;
  for (const ScalarFamily* family : kFamilies) {
    for (const Scalar& function : family->functions) names.emplace_back(function.name);
  }
  return names;
}

const Scalar* find_function(std::string_view name) noexcept {
  return find_in(&ScalarFamily::functions, name);
}
const Scalar* find_operator(std::string_view name) noexcept {
  return find_in(&ScalarFamily::operators, name);
}

void bind_kernel(Expression& call, const Scalar& scalar) {
  if (scalar.compile != nullptr) scalar.compile(call);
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
