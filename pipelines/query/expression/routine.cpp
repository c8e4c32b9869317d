#include "query/expression/routine.hpp"

#include "query/expression/compiler.hpp"

namespace weir::detail {
namespace {

std::shared_ptr<const expr::Bytecode> compile(const std::optional<Expression>& test,
                                              std::span<const Assignment> assignments) {
  expr::Compiler compiler(expr::Compiler::kForResults);
  if (test) compiler.require(*test, expr::Assembler::kReject);
  compiler.assign(assignments);
  return compiler.finish();
}

}  // namespace

Routine::Routine(const std::optional<Expression>& test, std::span<const Assignment> assignments,
                 const TextReserve& reserve)
    : interpreter_(compile(test, assignments), reserve) {}

}  // namespace weir::detail
