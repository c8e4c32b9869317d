// Runs a program, for one row or by column.
#pragma once

#include "query/expression/bytecode.hpp"
#include "weir/base/bytes.hpp"

namespace weir::detail::expr {

/// A copy shares the program, and has its own scratch. Only text beyond the reserve allocates.
class Interpreter {
 public:
  Interpreter(std::shared_ptr<const Bytecode> bytecode, const TextReserve& reserve);
  Interpreter(const Interpreter& other) : Interpreter(other.bytecode_, other.reserve_) {}
  Interpreter(Interpreter&&) noexcept = default;
  Interpreter& operator=(const Interpreter& other) { return *this = Interpreter(other); }
  Interpreter& operator=(Interpreter&&) noexcept = default;
  ~Interpreter() = default;

  [[nodiscard]] const Bytecode& bytecode() const noexcept { return *bytecode_; }
  void bind(Word* event) noexcept { machine_[Bank::event] = event; }
  WEIR_INLINE void bind(const Rows& rows, Word* target) noexcept {
    // A program that has a target writes to nothing else.
    for (std::size_t i = 0; i < rows.size(); ++i) machine_.banks[i] = const_cast<Word*>(rows[i]);
    machine_[Bank::target] = target;
  }
  void forget_text() noexcept { machine_.text.clear(); }

  /// Whether the bound rows pass. Throws EvaluationError.
  WEIR_INLINE bool run() {
    StepIndex next = steps_->for_row(steps_, machine_);
    while (next >= 0) next = steps_[next].for_row(steps_ + next, machine_);
    return next == kPassed;
  }

  /// Gives the events that pass, of at most `rows_at_once`. Throws the EvaluationError of any one that fails.
  std::span<const RowOffset> run_by_column(Word* events, std::size_t count);

 private:
  void take_arrivals(RowList& arrivals) noexcept;

  const Step* steps_;
  Machine machine_;
  std::shared_ptr<const Bytecode> bytecode_;
  TextReserve reserve_;
  std::vector<Word> scratch_;
  std::vector<RowOffset> every_row_;
  std::vector<RowOffset> spare_;
  std::vector<RowList> lists_;
};

}  // namespace weir::detail::expr
