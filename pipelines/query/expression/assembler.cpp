#include "query/expression/assembler.hpp"

#include <algorithm>

#include "query/expression/control.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail::expr {
namespace {

constexpr std::size_t kScratchWords = std::size_t{32} << 10U;

// A step calls the next, and only an optimiser makes that a jump. A real jump unwinds the stack.
constexpr std::size_t kLongestChain = 256;

constexpr std::size_t index_of(Label label) { return static_cast<std::size_t>(label); }
constexpr Word flag_of(Address slot) { return Word{1} << (slot.slot % kFlagsEvery); }

Operand constant_operand(Word constant) { return {.constant = constant}; }

Step with_action(Step step, const Action& action) {
  step.for_row = action.for_row[step.jumps_if ? 1 : 0];
  step.for_column = action.for_column;
  return step;
}

Constants constants_among(std::span<const Source> args) {
  if (args.size() == 1) return Constants::none;
  if (std::ranges::none_of(args.subspan(1), [](const Source& arg) { return arg.address.has_value(); }))
    return Constants::all_but_first;
  return args[0].address ? Constants::none : Constants::first;
}

}  // namespace

Address Assembler::scratch() {
  scratch_needed_ = std::max(scratch_needed_, scratch_used_ + 1);
  return {Bank::scratch, scratch_used_++};
}

Label Assembler::label() {
  targets_.emplace_back();
  return Label{targets_.size() - 1};
}

bool Assembler::is_used(Label label) const { return targets_[index_of(label)].is_used; }

void Assembler::place(Label label) {
  Target& target = targets_[index_of(label)];
  target.position = drafts_.size();
  if (!target.is_used) return;
  for (std::size_t row = 0; row < present_.size(); ++row)
    present_[row] = is_reachable_ ? present_[row] & target.present[row] : target.present[row];
  is_reachable_ = true;
}

void Assembler::add(const Draft& draft) {
  if (!is_reachable_) return;
  drafts_.push_back(draft);
  if (!draft.to) return;
  Target& target = targets_[index_of(*draft.to)];
  for (std::size_t row = 0; row < present_.size(); ++row)
    target.present[row] = target.is_used ? target.present[row] & present_[row] : present_[row];
  target.is_used = true;
}

void Assembler::jump(Label to) {
  add({.action = &control::kJump, .to = to});
  is_reachable_ = false;
}

void Assembler::jump_if_true(Address value, Label to) {
  add({&control::kIsTrue, {.operands = {{{value}}}, .jumps_if = true}, to, 1});
}

Word* Assembler::known_flags(Address slot) {
  const auto row = static_cast<std::size_t>(slot.bank);
  return row < present_.size() && slot.slot < kFlagsEvery ? &present_[row] : nullptr;
}

void Assembler::assume_present(Address slot) {
  if (Word* known = known_flags(slot)) *known |= flag_of(slot);
}

void Assembler::forget_present(Address slot) {
  if (Word* known = known_flags(slot)) *known &= ~flag_of(slot);
}

void Assembler::add_on_flag(const Action& action, Address slot, std::optional<Label> to) {
  WEIR_ASSERT(slot.bank != Bank::scratch);
  const Address flags{slot.bank, slot.slot - slot.slot % kFlagsEvery};
  add({&action,
       {.operands = {{{flags}, constant_operand(flag_of(slot))}}, .result = slot, .jumps_if = true},
       to});
  bytecode_->heeds_nulls |= is_reachable_;
}

void Assembler::jump_if_null(Address slot, Label to) {
  if (const Word* known = known_flags(slot); known != nullptr && (*known & flag_of(slot)) != 0) return;
  add_on_flag(control::kIsNull, slot, to);
  assume_present(slot);
}

void Assembler::set_null(Address slot) {
  add_on_flag(control::kSetNull, slot);
  forget_present(slot);
}

void Assembler::clear_null(Address slot) {
  add_on_flag(control::kClearNull, slot);
  assume_present(slot);
}

void Assembler::move(const Source& from, Address to) {
  if (!from.address) {
    add({&control::kStore, {.operands = {constant_operand(from.constant)}, .result = to}});
  } else if (*from.address != to) {
    add({&control::kMove, {.operands = {{{*from.address}}}, .result = to}, {}, 1});
  }
}

void Assembler::copy(Address from, Address to) {
  add({&control::kCopy, {.operands = {{{from}, constant_operand(flag_of(to))}}, .result = to}});
  forget_present(to);
}

void Assembler::call(const Kernel& kernel, std::span<const Source> args, Address result, Label otherwise,
                     const Expression& cause) {
  WEIR_ASSERT(args.size() == kernel.arity);
  if (!is_reachable_) return;
  const ScratchScope scope(*this);
  const Constants constants = constants_among(args);
  Draft draft{&kernel.actions[static_cast<std::size_t>(constants)], {.result = result}};
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (is_among(constants, i)) {
      draft.step.operands[i] = constant_operand(args[i].constant);
      continue;
    }
    const Address at = args[i].address ? *args[i].address : scratch();
    move(args[i], at);
    draft.step.operands[i] = {at};
    draft.addresses = static_cast<std::uint8_t>(draft.addresses | 1U << i);
  }
  if (kernel.may_fail || kernel.compile != nullptr) {
    bytecode_->sites.push_back({cause.place, cause.args[0].type, cause.type, cause.state});
    draft.step.site = &bytecode_->sites.back();
    bytecode_->makes_text |= cause.type.may_point();
  }
  if (kernel.is_predicate || kernel.gives_null) draft.to = otherwise;
  add(draft);
}

std::shared_ptr<const Bytecode> Assembler::link(std::size_t width, std::size_t most_rows) {
  place(kPass);
  targets_[index_of(kReject)].position = drafts_.size() + 1;
  lay_out_scratch(width, most_rows);
  lay_out_steps();
  allot_lists();
  return std::move(bytecode_);
}

// Scratch is made of planes that are shaped like a batch, so each has room for `width` values of each row.
void Assembler::lay_out_scratch(std::size_t width, std::size_t most_rows) {
  const std::size_t words_per_row = (scratch_needed_ + width - 1) / width * width;
  const std::size_t rows =
      words_per_row == 0 ? most_rows : std::clamp<std::size_t>(kScratchWords / words_per_row, 1, most_rows);
  bytecode_->width = width;
  bytecode_->rows_at_once = rows;
  bytecode_->scratch_words = rows * words_per_row;
  const auto relocate = [&](Address& at) {
    if (at.bank == Bank::scratch)
      at.slot = static_cast<Slot>(at.slot / width * rows * width + at.slot % width);
  };
  for (Draft& draft : drafts_) {
    relocate(draft.step.result);
    for (std::size_t i = 0; i < kMostOperands; ++i) {
      if ((draft.addresses >> i & 1U) != 0) relocate(draft.step.operands[i].at);
    }
  }
}

// Working from the end, it is known where each jump finally leads, and which step comes next. So a jump is
// kept only where a step cannot fall through, even with its test reversed.
void Assembler::lay_out_steps() {
  std::vector<Step>& steps = bytecode_->steps;
  steps.push_back(with_action({.jump = 0}, control::kHalt));
  std::vector<StepIndex> leads_to(drafts_.size() + 2, 0);  // Counted from the end, as `jump` is for now.
  leads_to.back() = kRejected;
  const auto latest = [&] { return static_cast<StepIndex>(steps.size() - 1); };
  const auto add_jump = [&](StepIndex to) { steps.push_back(with_action({.jump = to}, control::kJump)); };

  std::size_t chain = 0;
  for (std::size_t i = drafts_.size(); i-- > 0;) {
    Draft& draft = drafts_[i];
    WEIR_ASSERT(!draft.to || targets_[index_of(*draft.to)].position > i);
    draft.step.jump = draft.to ? leads_to[targets_[index_of(*draft.to)].position] : kRejected;
    if (draft.action == &control::kJump) {
      leads_to[i] = draft.step.jump;
      continue;
    }
    StepIndex next = leads_to[i + 1];
    if (draft.to && next != latest() && draft.step.jump == latest()) {
      std::swap(next, draft.step.jump);
      draft.step.jumps_if = !draft.step.jumps_if;
    }
    if (next != latest() || ++chain == kLongestChain) {
      add_jump(next);
      chain = 0;
    }
    steps.push_back(with_action(draft.step, *draft.action));
    leads_to[i] = latest();
  }
  if (leads_to[0] != latest()) add_jump(leads_to[0]);

  std::ranges::reverse(steps);
  for (Step& step : steps) {
    if (step.jump != kRejected) step.jump = latest() - step.jump;
  }
}

// A list is in use from the first jump to a step until that step, so few are needed at once.
void Assembler::allot_lists() {
  std::vector<Step>& steps = bytecode_->steps;
  std::vector<ListIndex> unused;
  for (Step& step : steps) {
    if (step.arrivals != kNoList) unused.push_back(step.arrivals);
    if (step.jump == kRejected) continue;
    Step& target = steps[static_cast<std::size_t>(step.jump)];
    if (&target == &steps.back()) step.jump = kPassed;  // One row need not go there to learn that.
    if (&target == &step) continue;
    if (target.arrivals == kNoList) {
      if (unused.empty()) unused.push_back(static_cast<ListIndex>(bytecode_->lists++));
      target.arrivals = unused.back();
      unused.pop_back();
    }
    step.leavers = target.arrivals;
  }
}

}  // namespace weir::detail::expr
