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
    saved_as_it_lies_ &= link->is_saved_as_it_lies();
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

std::size_t RowAggregates::offset_of(const AnyAggregate& link, Part part) const noexcept {
  const StateBytes& at = link.place.at;
  return part == Part::merged ? at.merged : part == Part::running ? at.running : at.item - bytes_.merged;
}

void RowAggregates::save(Saver& saver, Part part, const Byte* all) const {
  if (has_sum() && part == Part::running) sum_.save_running(saver, all);
  if (has_sum() && part == Part::items) sum_.save_item(saver, all);
  for (const auto& link : *links_) link->save(saver, part, all + offset_of(*link, part));
}

void RowAggregates::load(Loader& loader, Part part, Byte* all, Arena& arena) const {
  if (has_sum() && part == Part::running) sum_.load_running(loader, all, arena);
  if (has_sum() && part == Part::items) sum_.load_item(loader, all, arena);
  for (const auto& link : *links_) link->load(loader, part, all + offset_of(*link, part), arena);
}

}  // namespace weir::detail
