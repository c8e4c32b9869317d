#include "query/expression/routine.hpp"

#include "query/expression/compiler.hpp"

namespace weir::detail {
namespace {

std::shared_ptr<const expr::Bytecode> compile(const std::optional<Expression>& test,
                                              std::span<const Assignment> assignments,
                                              Routine::Givens givens) {
  expr::Compiler::Use use = expr::Compiler::kForResults;
  use.rows_may_be_absent = !givens.rows_are_present;
  use.target_is_clear = givens.target_is_clear;
  expr::Compiler compiler(use);
  if (test) compiler.require(*test, expr::Assembler::kReject);
  compiler.assign(assignments);
  return compiler.finish();
}

}  // namespace

Routine::Routine(const std::optional<Expression>& test, std::span<const Assignment> assignments,
                 const TextReserve& reserve, Givens givens)
    : interpreter_(compile(test, assignments, givens), reserve) {}

}  // namespace weir::detail
