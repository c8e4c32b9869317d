// Core's aggregates behind one interface, so that a query can have any list of them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "query/check/functions.hpp"
#include "query/run/row_keys.hpp"
#include "weir/aggregates/aggregate.hpp"

namespace weir::detail {

struct AggregateCall {
  AggregateKind kind = AggregateKind::count;
  Type type = Type::integer;  ///< Of the input, which is a double wherever the result has to be one.
  Slot input = kNoSlot;
  Slot volume = kNoSlot;
  bool nullable = false;
  bool distinct = false;
  double parameter = 0;

  friend bool operator==(const AggregateCall&, const AggregateCall&) = default;
};

/// Events, each with the state of the FoldTotals that it is to be added to.
struct FoldRun {
  std::span<const RowRef> events;
  Byte* const* states;
  Slot time;  ///< kNoSlot where first and last go by arrival.
};

/// The operations are `Aggregate`'s.
class AnyAggregate {
 public:
  virtual ~AnyAggregate() = default;

  [[nodiscard]] virtual StateBytes bytes() const noexcept = 0;
  [[nodiscard]] virtual bool owns_memory() const noexcept = 0;

  virtual void init_merged(Byte* merged) const = 0;
  virtual void init_running(Byte* running) const = 0;
  virtual void destroy_merged(Byte* merged) const noexcept = 0;
  virtual void destroy_running(Byte* running, Arena& arena) const noexcept = 0;
  virtual void fold(Byte* merged, Byte* running, RowRef event, Time time, Arena& arena) const = 0;
  virtual void fold_run(const FoldRun& run, std::size_t merged_at, std::size_t running_at,
                        Arena& arena) const = 0;
  virtual void push(const PushPlaces& to, const StateBytes& at, RowRef event, Arena& arena) const = 0;
  virtual void pop(Byte* running, Byte* lifted, Byte* item, Arena& arena) const = 0;
  virtual void merge(Byte* into, const Byte* older, const Byte* newer) const = 0;
  virtual void copy(Byte* into, const Byte* from) const = 0;
  virtual void merge_suffixes(Byte* last, std::size_t count, std::size_t stride, const Byte* after) const = 0;
  virtual void merge_in(Byte* running, const Byte* other, Arena& arena) const = 0;
  virtual void unmerge(Byte* running, const Byte* other, Arena& arena) const = 0;

  /// The slot's null flag must be clear. Text in the result lives as long as the state is unchanged.
  virtual void write_result(const Summary& summary, const StateBytes& at, Word* frame, Slot slot) const = 0;
};

class RowMembers {
 public:
  /// Its result will go into `result`, a slot of the frame.
  void add(const AggregateCall& call, Slot result);

  [[nodiscard]] const StateBytes& bytes() const noexcept { return bytes_; }
  [[nodiscard]] bool owns_memory() const noexcept { return owns_memory_; }

  WEIR_INLINE void each(const auto& use) const { each_of(stateful_, use); }
  WEIR_INLINE void each_merging(const auto& use) const { each_of(merging_, use); }
  WEIR_INLINE void each_running(const auto& use) const { each_of(running_, use); }

  /// One call for each aggregate, instead of one for each aggregate and event.
  void fold_run(const FoldRun& run, std::size_t merged_at, std::size_t running_at, Arena& arena) const {
    each([&](const AnyAggregate& one, const StateBytes& at) {
      one.fold_run(run, merged_at + at.merged, running_at + at.running, arena);
    });
  }

  WEIR_INLINE void write_results(const Summary& summary, Word* frame) const {
    for (const Placed& one : stateful_) one.aggregate->write_result(summary, one.at, frame, one.result);
    if (size_result_ != kNoSlot) frame[size_result_] = summary.size;
  }

 private:
  struct Placed {
    std::shared_ptr<const AnyAggregate> aggregate;
    StateBytes at;
    Slot result;
  };

  WEIR_INLINE static void each_of(const std::vector<Placed>& list, const auto& use) {
    for (const Placed& one : list) use(*one.aggregate, one.at);
  }

  std::vector<Placed> stateful_;
  std::vector<Placed> merging_;
  std::vector<Placed> running_;
  Slot size_result_ = kNoSlot;  // For count(*).
  StateBytes bytes_;
  bool owns_memory_ = false;
};

using RowAggregates = AggregateSet<RowMembers>;

}  // namespace weir::detail
