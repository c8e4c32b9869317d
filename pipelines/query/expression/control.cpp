#include "query/expression/control.hpp"

#include <algorithm>

#include "query/expression/action.hpp"

namespace weir::detail::expr::control {
namespace {

StepIndex follow_jump(const Step* step, Machine& /*machine*/) { return step->jump; }

void keep_all(const Step& /*step*/, Machine& /*machine*/) {}

void send_all(const Step& step, Machine& machine) {
  if (step.leavers != kNoList) {
    RowList& list = machine.lists[step.leavers];
    std::ranges::copy(machine.active, list.rows.data() + list.size);
    list.size += machine.active.size();
  }
  machine.active = {};
}

struct Store {
  Store(const Step& step, Machine& machine)
      : value(step.operands[0].constant), to(locate(machine, step.result)) {}
  void operator()(RowOffset row) const { to[row] = value; }

  Word value;
  Word* to;
};

struct Move {
  Move(const Step& step, Machine& machine)
      : from(locate(machine, step.operands[0].at)), to(locate(machine, step.result)) {}
  void operator()(RowOffset row) const { to[row] = from[row]; }

  const Word* from;
  Word* to;
};

struct IsTrue {
  IsTrue(const Step& step, Machine& machine) : value(locate(machine, step.operands[0].at)) {}
  bool operator()(RowOffset row) const { return value[row] != 0; }

  const Word* value;
};

struct NullFlag {
  NullFlag(const Step& step, Machine& machine)
      : rows(machine[step.operands[0].at.bank]),
        flags(step.operands[0].at.slot),
        bit(step.operands[1].constant) {}

  Word* rows;
  std::size_t flags;
  Word bit;
};

struct IsNull : NullFlag {
  using NullFlag::NullFlag;
  bool operator()(RowOffset row) const { return rows == nullptr || (rows[flags + row] & bit) != 0; }
};

struct SetNull : NullFlag {
  SetNull(const Step& step, Machine& machine) : NullFlag(step, machine), slot(step.result.slot) {}
  void operator()(RowOffset row) const {
    rows[flags + row] |= bit;
    rows[slot + row] = 0;
  }

  std::size_t slot;
};

struct ClearNull : NullFlag {
  using NullFlag::NullFlag;
  void operator()(RowOffset row) const { rows[flags + row] &= ~bit; }
};

struct Copy {
  Copy(const Step& step, Machine& machine)
      : from(machine[step.operands[0].at.bank]),
        to(machine[step.result.bank]),
        from_slot(step.operands[0].at.slot),
        to_slot(step.result.slot) {}
  void operator()(RowOffset row) const {
    write_value(to + row, to_slot, from == nullptr ? Value{0, true} : read_value(from + row, from_slot));
  }

  const Word* from;
  Word* to;
  Slot from_slot;
  Slot to_slot;
};

bool batch_may_have_flag(const Step& step, const Machine& machine) {
  return (machine.nulls & step.operands[1].constant) != 0;
}

void test_nulls(const Step& step, Machine& machine) {
  if (batch_may_have_flag(step, machine)) return run_for_column<IsNull>(step, machine);
  if (!step.jumps_if) send_all(step, machine);
}

void clear_nulls(const Step& step, Machine& machine) {
  if (batch_may_have_flag(step, machine)) run_for_column<ClearNull>(step, machine);
}

template <class Operation>
void make_nulls(const Step& step, Machine& machine) {
  machine.nulls |= step.operands[1].constant;
  run_for_column<Operation>(step, machine);
}

}  // namespace

constinit const Action kHalt{{follow_jump, follow_jump}, keep_all};
constinit const Action kJump{{follow_jump, follow_jump}, send_all};
constinit const Action kStore = action_of<Store>();
constinit const Action kMove = action_of<Move>();
constinit const Action kIsTrue = action_of<IsTrue>();
constinit const Action kIsNull = action_of<IsNull>(test_nulls);
constinit const Action kSetNull = action_of<SetNull>(make_nulls<SetNull>);
constinit const Action kClearNull = action_of<ClearNull>(clear_nulls);
constinit const Action kCopy = action_of<Copy>(make_nulls<Copy>);

}  // namespace weir::detail::expr::control
