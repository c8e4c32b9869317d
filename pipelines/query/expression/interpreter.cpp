#include "query/expression/interpreter.hpp"

#include <algorithm>

#include "weir/base/assert.hpp"

namespace weir::detail::expr {
namespace {

constexpr std::size_t kWorkspaceBytes = std::size_t{16} << 10U;

Word nulls_among(const Word* rows, std::size_t count, std::size_t width) noexcept {
  Word nulls = 0;
  for (std::size_t flags = 0; flags < width; flags += kFlagsEvery) {
#pragma GCC unroll 8
    for (std::size_t row = 0; row < count; ++row) nulls |= rows[row * width + flags];
  }
  return nulls;
}

}  // namespace

Interpreter::Interpreter(std::shared_ptr<const Bytecode> bytecode, const TextReserve& reserve)
    : steps_(bytecode->steps.data()),
      bytecode_(std::move(bytecode)),
      reserve_(reserve),
      scratch_(bytecode_->scratch_words) {
  machine_[Bank::scratch] = scratch_.data();
  if (bytecode_->makes_text) machine_.text.reserve(reserve);
  const auto reads_text = [](const CallSite& site) { return site.from == Type::text; };
  if (std::ranges::any_of(bytecode_->sites, reads_text))
    machine_.workspace.reserve({std::min(reserve.bytes, kWorkspaceBytes), reserve.grown});
  if (bytecode_->rows_at_once == 1) return;
  every_row_.resize(bytecode_->rows_at_once);
  for (std::size_t row = 0; row < every_row_.size(); ++row)
    every_row_[row] = static_cast<RowOffset>(row * bytecode_->width);
  spare_.resize(every_row_.size());
  lists_.resize(bytecode_->lists);
  machine_.spare = spare_.data();
  machine_.lists = lists_.data();
}

std::span<const RowOffset> Interpreter::run_by_column(Word* events, std::size_t count) {
  WEIR_ASSERT(count <= every_row_.size());
  machine_[Bank::event] = events;
  machine_.active = {every_row_.data(), count};
  if (bytecode_->heeds_nulls) machine_.nulls = nulls_among(events, count, bytecode_->width);
  for (RowList& list : lists_) list.size = 0;  // A failure leaves rows waiting.
  for (const Step& step : bytecode_->steps) {
    if (step.arrivals != kNoList) take_arrivals(lists_[step.arrivals]);
    if (!machine_.active.empty()) step.for_column(step, machine_);
  }
  return machine_.active;
}

void Interpreter::take_arrivals(RowList& arrivals) noexcept {
  if (arrivals.size == 0) return;
  // Some rows have left, so those that did not are in the spare room.
  const std::size_t here = machine_.active.size();
  WEIR_ASSERT((here == 0 || machine_.active.data() == spare_.data()) &&
              here + arrivals.size <= spare_.size());
  std::copy_n(arrivals.rows.data(), arrivals.size, spare_.data() + here);
  machine_.active = {spare_.data(), here + arrivals.size};
  arrivals.size = 0;
}

}  // namespace weir::detail::expr
