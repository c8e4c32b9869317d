// A query's aggregates, with the operations of an AggregateSet.
#pragma once

#include <memory>
#include <vector>

#include "query/aggregates/any_aggregate.hpp"
#include "query/aggregates/functions.hpp"
#include "query/aggregates/named_sum.hpp"

namespace weir::detail {

/// Copies share the chain. A sum of integers that are never null is common, and far less work than a call,
/// so the first one is kept out of the chain. Its state comes first in `running`.
class RowAggregates {
 public:
  static constexpr bool kFoldsRuns = true;

  explicit RowAggregates(const PlannedAggregates& planned);

  [[nodiscard]] const StateBytes& bytes() const noexcept { return bytes_; }
  [[nodiscard]] bool commutes() const noexcept { return commutes_; }

  WEIR_INLINE void init_merged(Byte* merged) const {
    if (merging_ != nullptr) merging_->init_merged(merged);
  }
  WEIR_INLINE void init_running(Byte* running) const {
    if (has_sum()) sum_.init_running(running);
    if (running_ != nullptr) running_->init_running(running);
  }
  WEIR_INLINE void destroy_merged(Byte* merged) const noexcept {
    if (owns_memory_ && merging_ != nullptr) merging_->destroy_merged(merged);
  }
  WEIR_INLINE void destroy_running(Byte* running, Arena& arena) const noexcept {
    if (owns_memory_ && running_ != nullptr) running_->destroy_running(running, arena);
  }

  WEIR_INLINE void fold(Byte* merged, Byte* running, RowRef event, Time time, Arena& arena) const {
    if (has_sum()) sum_.fold(merged, running, event, time, arena);
    if (first_ != nullptr) first_->fold(merged, running, event, time, arena);
  }
  /// One call for each aggregate, instead of one for each aggregate and event.
  void fold_run(const RowRun& run, std::size_t merged_at, std::size_t running_at, Arena& arena) const;

  WEIR_INLINE void push(Byte* merged, Byte* running, Byte* cell, RowRef event, Arena& arena) const {
    if (has_sum()) sum_.push(merged, running, cell, cell + bytes_.merged, event, arena);
    if (first_ != nullptr) first_->push(merged, running, cell, event, arena);
  }
  WEIR_INLINE void replace(Byte* merged, Byte* running, Byte* cell, RowRef event, Arena& arena) const {
    if (has_sum()) sum_.replace(merged, running, cell, cell + bytes_.merged, event, arena);
    if (first_ != nullptr) first_->replace(merged, running, cell, event, arena);
  }
  WEIR_INLINE void pop(Byte* running, Byte* cell, Arena& arena) const {
    if (has_sum()) sum_.pop(running, cell, cell + bytes_.merged, arena);
    if (popping_ != nullptr) popping_->pop(running, cell, arena);
  }

  WEIR_INLINE void merge(Byte* into, const Byte* older, const Byte* newer) const {
    if (merging_ != nullptr) merging_->merge(into, older, newer);
  }
  WEIR_INLINE void copy(Byte* into, const Byte* from) const {
    if (merging_ != nullptr) merging_->copy(into, from);
  }
  WEIR_INLINE void merge_suffixes(Byte* last, std::size_t count, std::size_t stride,
                                  const Byte* after) const {
    if (merging_ != nullptr) merging_->merge_suffixes(last, count, stride, after);
  }
  WEIR_INLINE void merge_run(Byte* into, const Byte* first, std::size_t count, std::size_t stride) const {
    if (merging_ != nullptr) merging_->merge_run(into, first, count, stride);
  }
  void merge_in(Byte* running, const Byte* other, Arena& arena) const {
    if (has_sum()) sum_.merge_in(running, other, arena);
    if (running_ != nullptr) running_->merge_in(running, other, arena);
  }
  void unmerge(Byte* running, const Byte* other, Arena& arena) const {
    if (has_sum()) sum_.unmerge(running, other, arena);
    if (running_ != nullptr) running_->unmerge(running, other, arena);
  }

  void save_merged(Saver& saver, const Byte* merged) const {
    saved_as_it_lies_ ? saver.put_bytes(merged, bytes_.merged) : save(saver, Part::merged, merged);
  }
  void save_running(Saver& saver, const Byte* running) const {
    saved_as_it_lies_ ? saver.put_bytes(running, bytes_.running) : save(saver, Part::running, running);
  }
  void save_items(Saver& saver, const Byte* items) const {
    if (bytes_.item != 0) save(saver, Part::items, items);
  }
  void load_merged(Loader& loader, Byte* merged, Arena& arena) const {
    load(loader, Part::merged, merged, arena);
  }
  void load_running(Loader& loader, Byte* running, Arena& arena) const {
    load(loader, Part::running, running, arena);
  }
  void load_items(Loader& loader, Byte* items, Arena& arena) const {
    load(loader, Part::items, items, arena);
  }

  /// The frame's null flags must be clear.
  WEIR_INLINE void write_results(const Summary& summary, Word* frame) const {
    if (size_result_ != kNoSlot) frame[size_result_] = summary.size;
    if (has_sum()) write_result(frame, sum_result_, sum_.result(summary, {}));
    if (first_ != nullptr)
      first_->write_results(summary.merged, summary.newer, summary.running, summary.size, frame);
  }

 private:
  using Part = AnyAggregate::Part;

  struct ReadInteger {
    std::int64_t operator()(RowRef event, Arena& /*arena*/) const noexcept {
      return integer_of(event.words[slot]);
    }

    Slot slot = kNoSlot;
  };

  [[nodiscard]] bool has_sum() const noexcept { return sum_.input.slot != kNoSlot; }

  [[nodiscard]] std::size_t offset_of(const AnyAggregate& link, Part part) const noexcept;
  void save(Saver& saver, Part part, const Byte* all) const;
  void load(Loader& loader, Part part, Byte* all, Arena& arena) const;

  Aggregate<NamedSum, ReadInteger> sum_;
  Slot sum_result_ = kNoSlot;
  Slot size_result_ = kNoSlot;  // For count(*).
  const AnyAggregate* first_ = nullptr;
  const AnyAggregate* merging_ = nullptr;
  const AnyAggregate* running_ = nullptr;
  const AnyAggregate* popping_ = nullptr;  // The first that has anything to do when an event leaves.
  StateBytes bytes_;
  bool commutes_ = true;
  bool owns_memory_ = false;
  bool reads_nulls_ = false;
  bool saved_as_it_lies_ = true;
  std::shared_ptr<std::vector<std::unique_ptr<AnyAggregate>>> links_;
};

}  // namespace weir::detail
