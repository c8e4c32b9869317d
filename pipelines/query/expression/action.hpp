// Makes both of a step's functions from one operation on a row.
#pragma once

#include <type_traits>

#include "query/expression/bytecode.hpp"
#include "weir/base/bytes.hpp"

namespace weir::detail::expr {

/// It loads what it needs when it is made, and is then called for each row. One that returns a bool is a
/// test, on which rows can jump.
template <class Operation>
concept RowOperation =
    std::constructible_from<Operation, const Step&, Machine&> && std::invocable<const Operation&, RowOffset>;

template <class Operation>
inline constexpr bool kIsTest = std::is_same_v<std::invoke_result_t<const Operation&, RowOffset>, bool>;

template <RowOperation Operation, bool kJumpsIf>
StepIndex run_for_row(const Step* step, Machine& machine) {
  if constexpr (kIsTest<Operation>) {
    if (Operation(*step, machine)(0) == kJumpsIf) return step->jump;
  } else {
    Operation(*step, machine)(0);
  }
  return step[1].for_row(step + 1, machine);
}

/// Each row is written to both sides and counted on one, so that nothing branches on the test.
template <class Test>
WEIR_INLINE void split_rows(const Step& step, Machine& machine, const Test test) {
  const std::span<const RowOffset> rows = machine.active;
  RowOffset* const staying = machine.spare;
  std::size_t trues = 0;
  if (step.leavers == kNoList && !step.jumps_if) {
#pragma GCC unroll 4
    for (const RowOffset row : rows) {
      staying[trues] = row;
      trues += test(row) ? 1 : 0;
    }
    machine.active = {staying, trues};
    return;
  }
  RowList& list = machine.lists[step.leavers];
  RowOffset* const leaving = list.rows.data() + list.size;
  RowOffset* const if_true = step.jumps_if ? leaving : staying;
  RowOffset* const if_false = step.jumps_if ? staying : leaving;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const RowOffset row = rows[i];
    if_true[trues] = row;
    if_false[i - trues] = row;
    trues += test(row) ? 1 : 0;
  }
  const std::size_t left = step.jumps_if ? trues : rows.size() - trues;
  if (step.leavers != kNoList) list.size += left;
  machine.active = {staying, rows.size() - left};
}

template <RowOperation Operation>
void run_for_column(const Step& step, Machine& machine) {
  const Operation operation(step, machine);
  if constexpr (kIsTest<Operation>) {
    split_rows(step, machine, operation);
  } else {
    const std::span<const RowOffset> rows = machine.active;
#pragma GCC unroll 4
    for (const RowOffset row : rows) operation(row);
  }
}

template <RowOperation Operation>
constexpr Action action_of(Step::ForColumn for_column = run_for_column<Operation>) {
  return {{run_for_row<Operation, false>, run_for_row<Operation, kIsTest<Operation>>}, for_column};
}

WEIR_INLINE Word* locate(Machine& machine, Address address) noexcept {
  return machine[address.bank] + address.slot;
}

}  // namespace weir::detail::expr
