// Core's aggregates behind one interface, so that a query can have any list of them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "query/check/functions.hpp"
#include "rows/row_keys.hpp"
#include "weir/aggregates/aggregate.hpp"
#include "weir/aggregates/sums.hpp"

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
  /// The aggregate is a copy, which the stores to the states cannot change, so it stays in registers.
  WEIR_INLINE void fold(auto aggregate, std::size_t merged_at, std::size_t running_at, Arena& arena) const {
    const Slot time_slot = time;
    const Word timed = time == kNoSlot ? 0 : ~Word{0};
    Byte* const* state = states;
#pragma GCC unroll 4
    for (const RowRef event : events) {
      aggregate.fold(*state + merged_at, *state + running_at, event,
                     integer_of(event.words[time_slot] & timed), arena);
      ++state;
    }
  }

  std::span<const RowRef> events;
  Byte* const* states;
  Slot time;        ///< kNoSlot where first and last go by arrival.
  Word null_flags;  ///< The first word of every event, ORed together.
};

template <class T>
WEIR_INLINE void write_result(Word* frame, Slot slot, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    value ? write_result(frame, slot, *value) : set_null(frame, slot);
  } else if constexpr (std::is_same_v<T, Text>) {
    frame[slot] = value.word();
  } else {
    frame[slot] = word_of(value);
  }
}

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
  virtual void replace(const PushPlaces& to, const StateBytes& at, RowRef event, Arena& arena) const = 0;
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
  /// How many of the aggregates take text.
  [[nodiscard]] std::size_t of_text() const noexcept { return of_text_; }

  WEIR_INLINE void each(const auto& use) const {
    for (const PlainSum& one : sums_) use(one.aggregate, one.at);
    each_of(erased_, use);
  }
  WEIR_INLINE void each_merging(const auto& use) const { each_of(merging_, use); }
  WEIR_INLINE void each_running(const auto& use) const {
    for (const PlainSum& one : sums_) use(one.aggregate, one.at);
    if (!running_.empty()) [[unlikely]] {
      each_of(running_, use);
    }
  }

  /// One call for each aggregate, instead of one for each aggregate and event.
  void fold_run(const FoldRun& run, std::size_t merged_at, std::size_t running_at, Arena& arena) const {
    for (const PlainSum& one : sums_) run.fold(one.aggregate, merged_at, running_at + one.at.running, arena);
    each_of(erased_, [&](const AnyAggregate& one, const StateBytes& at) {
      one.fold_run(run, merged_at + at.merged, running_at + at.running, arena);
    });
  }

  WEIR_INLINE void write_results(const Summary& summary, Word* frame) const {
    if (size_result_ != kNoSlot) frame[size_result_] = summary.size;
    for (const PlainSum& one : sums_) write_result(frame, one.result, one.aggregate.result(summary, one.at));
    if (erased_.empty()) return;
    // The calls need an address. Giving them a copy's lets the sums above work from registers.
    const Summary in_memory{summary.merged, summary.newer, summary.running, summary.size};
    for (const Placed& one : erased_) one.aggregate->write_result(in_memory, one.at, frame, one.result);
  }

 private:
  struct Placed {
    std::shared_ptr<const AnyAggregate> aggregate;
    StateBytes at;
    Slot result;
  };

  struct ReadInteger {
    std::int64_t operator()(RowRef event, Arena& /*arena*/) const noexcept {
      return integer_of(event.words[slot]);
    }

    Slot slot;
  };
  /// A sum of integers that are never null is common, and far less work than a virtual call.
  struct PlainSum {
    Aggregate<IntegerSum<std::int64_t>, ReadInteger> aggregate;
    Slot result;
    StateBytes at;
  };

  WEIR_INLINE static void each_of(const std::vector<Placed>& list, const auto& use) {
    for (const Placed& one : list) use(*one.aggregate, one.at);
  }

  std::vector<PlainSum> sums_;
  std::vector<Placed> erased_;   // The others that have state,
  std::vector<Placed> merging_;  // and the same by kind.
  std::vector<Placed> running_;
  Slot size_result_ = kNoSlot;  // For count(*).
  StateBytes bytes_;
  std::size_t of_text_ = 0;
  bool owns_memory_ = false;
};

using RowAggregates = AggregateSet<RowMembers>;

}  // namespace weir::detail
