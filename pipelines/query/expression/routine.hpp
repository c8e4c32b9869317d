// A test and the values that follow from passing it, made ready to be worked out for many rows.
#pragma once

#include <optional>
#include <span>

#include "query/expression/expression.hpp"

namespace weir::detail {

/// It has scratch, so each thread needs its own. The expressions must outlive it.
class Routine {
 public:
  Routine(const std::optional<Expression>& test, std::span<const Assignment> assignments,
          const TextReserve& reserve)
      : test_(&test), assignments_(assignments) {
    text_.reserve(reserve);
  }

  /// False, with nothing assigned, unless the test is true. Text that is made lasts until the next call.
  /// Throws EvaluationError.
  bool run(const Rows& rows, Word* target) {
    text_.clear();
    const Scope scope{rows, text_};
    if (*test_ && !evaluate(**test_, scope).is_true()) return false;
    for (const Assignment& one : assignments_) write_value(target, one.slot, evaluate(one.value, scope));
    return true;
  }

 private:
  const std::optional<Expression>* test_;
  std::span<const Assignment> assignments_;
  TextBuffer text_;
};

}  // namespace weir::detail
