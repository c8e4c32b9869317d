#include "query/expression/preparer.hpp"

#include <algorithm>

#include "query/expression/compiler.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

using expr::Address;
using expr::Assembler;
using expr::Bank;
using expr::Compiler;
using expr::Label;
using expr::RowOffset;

// With fewer rows, starting each step's loop costs more than the loop saves.
constexpr std::size_t kFewestForColumns = 6;

std::shared_ptr<const expr::Bytecode> compile(const Preparation& steps, std::size_t width) {
  Compiler compiler(Compiler::for_events(width));
  Assembler& code = compiler.code();
  const auto in_event = [](Slot slot) { return Address{Bank::event, slot}; };
  // Rows are copied whole, so a slot that is not needed must still not hold stale text.
  const auto blank = [&](const std::vector<Assignment>& assignments) {
    for (const Assignment& assignment : assignments) code.set_null(in_event(assignment.slot));
  };
  const Label retraction = code.label();
  const Label unselected = code.label();

  compiler.assign(steps.identity);
  if (steps.retracts != kNoSlot) code.jump_if_true(in_event(steps.retracts), retraction);
  if (steps.filter) compiler.require(*steps.filter, Assembler::kReject);
  // The row may be reused, with the flags that an earlier event's blanking left.
  compiler.assign(steps.for_windows, code.is_used(retraction));
  for (const Slot slot : steps.required) code.jump_if_null(in_event(slot), Assembler::kReject);
  if (steps.where) {
    compiler.require(*steps.where, unselected);
    code.move(expr::Source::of(1), in_event(steps.selected));
  }
  compiler.assign(steps.for_select, code.is_used(retraction) || code.is_used(unselected));
  code.jump(Assembler::kPass);

  code.place(unselected);
  code.move(expr::Source::of(0), in_event(steps.selected));
  blank(steps.for_select);
  code.jump(Assembler::kPass);

  code.place(retraction);
  blank(steps.for_windows);
  blank(steps.for_select);
  return compiler.finish();
}

}  // namespace

Preparer::Preparer(const Preparation& steps, std::size_t width, const TextReserve& reserve)
    : interpreter_(compile(steps, width), reserve),
      passes_(steps.passes),
      has_work_(steps.retracts != kNoSlot || steps.passes != kNoSlot || steps.where ||
                !steps.for_windows.empty() || !steps.for_select.empty()) {}

std::size_t Preparer::prepare(Word* rows, std::size_t count) {
  WEIR_ASSERT(count <= kMostRows);
  // Where bad rows are thick, work by column on the rows after each would be thrown away again and again.
  const bool by_column =
      count >= kFewestForColumns && interpreter_.bytecode().rows_at_once > 1 && !has_just_failed_;
  if (by_column && fill_by_column(rows, count)) return count;
  const std::size_t ready = fill_by_row(rows, count);
  has_just_failed_ = ready != count;
  return ready;
}

// It does not find which row fails first. But no input is overwritten, so the rows can be filled again.
bool Preparer::fill_by_column(Word* rows, std::size_t count) {
  interpreter_.forget_text();
  const std::size_t width = interpreter_.bytecode().width;
  const std::size_t most = interpreter_.bytecode().rows_at_once;
  try {
    for (std::size_t done = 0; done < count; done += most) {
      Word* const first = rows + done * width;
      const std::size_t size = std::min(count - done, most);
      const std::span<const RowOffset> passed = interpreter_.run_by_column(first, size);
      if (passes_ == kNoSlot) continue;
      Word* const passes = first + passes_;
#pragma GCC unroll 8
      for (std::size_t row = 0; row < size; ++row) passes[row * width] = 0;
#pragma GCC unroll 8
      for (const RowOffset row : passed) passes[row] = 1;
    }
  } catch (const EvaluationError&) {
    return false;
  }
  return true;
}

std::size_t Preparer::fill_by_row(Word* rows, std::size_t count) {
  interpreter_.forget_text();
  const std::size_t width = interpreter_.bytecode().width;
  std::size_t ready = 0;
  try {
    for (; ready < count; ++ready) fill(rows + ready * width);
  } catch (const EvaluationError& error) {
    fault_ = error.what();
  }
  return ready;
}

}  // namespace weir::detail
