#include "query/aggregates/row_aggregates.hpp"

#include <algorithm>
#include <ranges>

namespace weir::detail {

RowAggregates::RowAggregates(const PlannedAggregates& planned)
    : links_(std::make_shared<std::vector<std::unique_ptr<AnyAggregate>>>()) {
  const auto is_served = [&](const AggregateCall& call, Slot result) {
    return std::ranges::any_of(*links_, [&](const auto& link) { return link->also_serve(call, result); });
  };
  for (const auto& [call, result] : planned) {
    if (call.make == nullptr) {
      size_result_ = result;
    } else if (!has_sum() && is_plain_sum(call)) {
      sum_.input.slot = call.input;
      sum_.kernel.place = call.place;
      sum_result_ = result;
      bytes_ = sum_.bytes();
    } else if (!is_served(call, result)) {
      links_->emplace_back(call.make(call))->place.result = result;
      reads_nulls_ |= call.nullable;
    }
  }
  const auto merges = [](const auto& link) { return link->bytes().merged != 0; };
  std::ranges::stable_partition(*links_, merges);
  for (const auto& link : *links_) {
    link->place.at = bytes_;
    bytes_ = bytes_ + link->bytes();
    commutes_ &= link->commutes();
    owns_memory_ |= link->owns_memory();
  }
  for (const auto& link : std::views::reverse(*links_)) {
    link->place.at.item += bytes_.merged;
    link->place.next = std::exchange(first_, link.get());
    link->place.next_merging = merging_;
    (merges(link) ? merging_ : running_) = first_;
  }
  popping_ = owns_memory_ ? first_ : running_;
}

void RowAggregates::fold_run(const RowRun& run, std::size_t merged_at, std::size_t running_at,
                             Arena& arena) const {
  if (has_sum()) fold_each(sum_, run, merged_at, running_at, arena);
  Word null_flags = 0;
  if (reads_nulls_) {
#pragma GCC unroll 4
    for (const Stamped<RowRef>& one : run.events) null_flags |= one.event().words[0];
  }
  if (first_ != nullptr) first_->fold_run(run, merged_at, running_at, null_flags, arena);
}

}  // namespace weir::detail
