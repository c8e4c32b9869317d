// Core's aggregates behind one interface, so that a query can have any list of them.
#pragma once

#include <variant>

#include "query/aggregates/functions.hpp"
#include "rows/row_keys.hpp"
#include "weir/aggregates/aggregate.hpp"
#include "weir/operators/drive.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {

using RowRun = FoldRun<RowRef>;

/// A link in a chain: each operation is `Aggregate`'s, given where the states of all the links begin, and
/// ends by jumping to the next link. No operation has more arguments than fit in registers, and each jump
/// is its own branch to predict. Links that merge come first, so those of one kind are together.
class AnyAggregate {
 public:
  struct Place {
    StateBytes at;  ///< Its `item` counts from the start of the cell.
    Slot result = kNoSlot;
    const AnyAggregate* next = nullptr;
    const AnyAggregate* next_merging = nullptr;
  };

  virtual ~AnyAggregate() = default;

  [[nodiscard]] virtual StateBytes bytes() const noexcept = 0;
  [[nodiscard]] virtual bool commutes() const noexcept = 0;
  [[nodiscard]] virtual bool owns_memory() const noexcept = 0;
  [[nodiscard]] virtual bool is_saved_as_it_lies() const noexcept = 0;

  /// If its state can give another call's result too, it will write that as well, and says so.
  virtual bool also_serve(AggregateCall /*call*/, Slot /*result*/) { return false; }

  virtual void init_merged(Byte* merged) const = 0;
  virtual void init_running(Byte* running) const = 0;
  virtual void destroy_merged(Byte* merged) const noexcept = 0;
  virtual void destroy_running(Byte* running, Arena& arena) const noexcept = 0;
  virtual void fold(Byte* merged, Byte* running, RowRef event, Time time, Arena& arena) const = 0;
  /// `null_flags` is the first word of every event, ORed together.
  virtual void fold_run(const RowRun& run, std::size_t merged_at, std::size_t running_at, Word null_flags,
                        Arena& arena) const = 0;
  virtual void push(Byte* merged, Byte* running, Byte* cell, RowRef event, Arena& arena) const = 0;
  virtual void pop(Byte* running, Byte* cell, Arena& arena) const = 0;
  virtual void replace(Byte* merged, Byte* running, Byte* cell, RowRef event, Arena& arena) const = 0;
  virtual void merge(Byte* into, const Byte* older, const Byte* newer) const = 0;
  virtual void copy(Byte* into, const Byte* from) const = 0;
  virtual void merge_suffixes(Byte* last, std::size_t count, std::size_t stride, const Byte* after) const = 0;
  virtual void merge_run(Byte* into, const Byte* first, std::size_t count, std::size_t stride) const = 0;
  virtual void merge_in(Byte* running, const Byte* other, Arena& arena) const = 0;
  virtual void unmerge(Byte* running, const Byte* other, Arena& arena) const = 0;

  /// Takes the parts of a Summary. The frame's null flags must be clear. Text in a result lives as long as
  /// the state is unchanged.
  virtual void write_results(const Byte* merged, const Byte* newer, const Byte* running, std::uint64_t size,
                             Word* frame) const = 0;

  /// Unlike the others, these two are for this link alone.
  enum class Part : std::uint8_t { merged, running, items };
  virtual void save(Saver& saver, Part part, const Byte* own) const = 0;
  virtual void load(Loader& loader, Part part, Byte* own, Arena& arena) const = 0;

  Place place;
};

template <class T>
WEIR_INLINE void write_result(Word* frame, Slot slot, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    value ? write_result(frame, slot, *value) : set_null(frame, slot);
  } else if constexpr (std::is_same_v<T, Text>) {
    frame[slot] = value.word();
  } else if constexpr (std::is_same_v<T, WideUnits>) {
    frame[slot] = wide_word_in(value.value(), [&] { return frame + slot + 1; });  // See add_result_slot.
  } else if constexpr (requires { std::variant_size<T>::value; }) {
    std::visit([&](const auto& held) { write_result(frame, slot, held); }, value);
  } else {
    frame[slot] = word_of(value);
  }
}

/// The aggregate is a copy, which the stores to the states cannot change, so it stays in registers.
template <class One>
WEIR_INLINE void fold_each(One aggregate, const RowRun& run, std::size_t merged_at, std::size_t running_at,
                           Arena& arena) {
  const auto fold_by = [&](auto time_of) {
    const Stamped<RowRef>* next = run.events.data();
    Byte* const* state = run.states;
    const auto fold_at = [&](std::size_t i) WEIR_INLINE_LAMBDA {
      Byte* totals = state[i];
      aggregate.fold(totals + merged_at, totals + running_at, next[i].event(), time_of(next[i]), arena);
    };
    std::size_t left = run.events.size();
    // By hand, since g++ 12 does not unroll a loop that has an unlikely branch.
    if constexpr (One::bytes().per_value == 0 && std::is_trivially_copyable_v<typename One::State>) {
      for (; left >= 4; left -= 4, next += 4, state += 4) {
        fold_at(0);
        fold_at(1);
        fold_at(2);
        fold_at(3);
      }
    }
    for (std::size_t i = 0; i < left; ++i) fold_at(i);
  };
  if (run.by_event_time || !requires { requires decltype(aggregate.kernel)::kReadsTime; }) {
    fold_by([](const auto& one) { return one.time; });
  } else {
    fold_by([](const auto& /*one*/) { return Time{0}; });
  }
}

}  // namespace weir::detail
