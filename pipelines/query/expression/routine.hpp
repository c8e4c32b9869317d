// A test and the values that follow from passing it, made ready to be worked out for many rows.
#pragma once

#include <optional>
#include <span>

#include "query/expression/interpreter.hpp"

namespace weir::detail {

/// It has scratch, so each thread needs its own, and a copy is cheap. It keeps nothing of the expressions
/// but the text that they point to: the query's, and their constants'.
class Routine {
 public:
  /// What the caller vouches for in every run, which spares steps.
  struct Givens {
    bool rows_are_present;  ///< Those that the expressions read.
    bool target_is_clear;   ///< None of the slots to be assigned is flagged as null.
  };

  Routine(const std::optional<Expression>& test, std::span<const Assignment> assignments,
          const TextReserve& reserve, Givens givens = {});

  /// False, with nothing assigned, unless the test is true. Any row but the frame may be absent, and only
  /// this may flag its slots as null. Text that is made lasts until the next call. Throws EvaluationError.
  WEIR_INLINE bool run(const Rows& rows, Word* target) {
    interpreter_.forget_text();
    interpreter_.bind(rows, target);
    return interpreter_.run();
  }

 private:
  expr::Interpreter interpreter_;
};

}  // namespace weir::detail
