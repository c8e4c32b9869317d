// Makes an AnyAggregate of a kernel.
#pragma once

#include "query/aggregates/any_aggregate.hpp"
#include "query/aggregates/functions.hpp"
#include "query/aggregates/skip_nulls.hpp"
#include "weir/aggregates/picks.hpp"
#include "weir/aggregates/sums.hpp"

namespace weir::detail {

template <class T>
struct ReadSlot {
  [[nodiscard]] bool is_absent(const Word* row) const noexcept { return is_null(row, slot); }

  WEIR_INLINE T operator()(RowRef event, [[maybe_unused]] Arena& arena) const {
    if constexpr (std::is_same_v<T, Text>) {
      return {event.words[slot], arena};
    } else if constexpr (std::is_same_v<T, WideUnits>) {
      return WideUnits(wide_units_of(event.words[slot]));
    } else {
      return std::bit_cast<T>(event.words[slot]);
    }
  }

  Slot slot;
  Slot second;
};

/// Has `make(first, second, arena)` for a value that is made of two inputs.
template <class T>
struct FromTwoWords {};

template <>
struct FromTwoWords<PriceAndVolume> {
  static PriceAndVolume make(Word price, Word volume, Arena& /*arena*/) noexcept {
    return {real_of(price), real_of(volume)};
  }
};

template <class T>
  requires requires { &FromTwoWords<T>::make; }
struct ReadSlot<T> {
  [[nodiscard]] bool is_absent(const Word* row) const noexcept {
    return is_null(row, slot) || is_null(row, second);
  }
  WEIR_INLINE T operator()(RowRef event, Arena& arena) const noexcept {
    return FromTwoWords<T>::make(event.words[slot], event.words[second], arena);
  }

  Slot slot;
  Slot second;
};

template <class T>
struct ReadSlot<std::optional<T>> {
  ReadSlot(Slot slot, Slot second) noexcept : inner{slot, second} {}

  WEIR_INLINE std::optional<T> operator()(RowRef event, Arena& arena) const {
    if (inner.is_absent(event.words)) return std::nullopt;
    return inner(event, arena);
  }
  [[nodiscard]] bool is_never_absent(Word null_flags) const noexcept {
    return inner.slot < kFlagsEvery && inner.second < kFlagsEvery && !inner.is_absent(&null_flags);
  }

  ReadSlot<T> inner;
};

template <class T>
struct ReadSlot<Marked<T>> {
  ReadSlot(Slot slot, Slot second) noexcept : value(slot, kNoSlot), mark(second) {}

  WEIR_INLINE Marked<T> operator()(RowRef event, Arena& arena) const {
    return {value(event, arena), integer_of(event.words[mark])};
  }

  ReadSlot<T> value;
  Slot mark;
};

template <class Kernel, class T>
class ErasedAggregate : public AnyAggregate {
 public:
  ErasedAggregate(const Kernel& kernel, const AggregateCall& call)
      : one_{kernel, {call.input, call.second_input}} {}

  [[nodiscard]] StateBytes bytes() const noexcept override { return one_.bytes(); }
  [[nodiscard]] bool commutes() const noexcept override { return one_.kCommutes; }
  [[nodiscard]] bool owns_memory() const noexcept override {
    return one_.bytes().per_value != 0 || !std::is_trivially_destructible_v<typename Kernel::State>;
  }
  [[nodiscard]] bool is_saved_as_it_lies() const noexcept override {
    return detail::is_saved_as_it_lies<typename Kernel::State>();
  }

  void init_merged(Byte* merged) const override {
    one_.init_merged(merged + place.at.merged);
    if (place.next_merging != nullptr) place.next_merging->init_merged(merged);
  }
  void init_running(Byte* running) const override {
    one_.init_running(running + place.at.running);
    if (place.next != nullptr) place.next->init_running(running);
  }
  void destroy_merged(Byte* merged) const noexcept override {
    one_.destroy_merged(merged + place.at.merged);
    if (place.next_merging != nullptr) place.next_merging->destroy_merged(merged);
  }
  void destroy_running(Byte* running, Arena& arena) const noexcept override {
    one_.destroy_running(running + place.at.running, arena);
    if (place.next != nullptr) place.next->destroy_running(running, arena);
  }

  void fold(Byte* merged, Byte* running, RowRef event, Time time, Arena& arena) const override {
    one_.fold(merged + place.at.merged, running + place.at.running, event, time, arena);
    if (place.next != nullptr) place.next->fold(merged, running, event, time, arena);
  }
  void fold_run(const RowRun& run, std::size_t merged_at, std::size_t running_at, Word null_flags,
                Arena& arena) const override {
    fold_own(run, merged_at + place.at.merged, running_at + place.at.running, null_flags, arena);
    if (place.next != nullptr) place.next->fold_run(run, merged_at, running_at, null_flags, arena);
  }
  void push(Byte* merged, Byte* running, Byte* cell, RowRef event, Arena& arena) const override {
    const StateBytes& at = place.at;
    one_.push(merged + at.merged, running + at.running, cell + at.merged, cell + at.item, event, arena);
    if (place.next != nullptr) place.next->push(merged, running, cell, event, arena);
  }
  void pop(Byte* running, Byte* cell, Arena& arena) const override {
    one_.pop(running + place.at.running, cell + place.at.merged, cell + place.at.item, arena);
    if (place.next != nullptr) place.next->pop(running, cell, arena);
  }
  void replace(Byte* merged, Byte* running, Byte* cell, RowRef event, Arena& arena) const override {
    const StateBytes& at = place.at;
    one_.replace(merged + at.merged, running + at.running, cell + at.merged, cell + at.item, event, arena);
    if (place.next != nullptr) place.next->replace(merged, running, cell, event, arena);
  }

  void merge(Byte* into, const Byte* older, const Byte* newer) const override {
    one_.merge(into + place.at.merged, older + place.at.merged, newer + place.at.merged);
    if (place.next_merging != nullptr) place.next_merging->merge(into, older, newer);
  }
  void copy(Byte* into, const Byte* from) const override {
    one_.copy(into + place.at.merged, from + place.at.merged);
    if (place.next_merging != nullptr) place.next_merging->copy(into, from);
  }
  void merge_suffixes(Byte* last, std::size_t count, std::size_t stride, const Byte* after) const override {
    one_.merge_suffixes(last + place.at.merged, count, stride, after + place.at.merged);
    if (place.next_merging != nullptr) place.next_merging->merge_suffixes(last, count, stride, after);
  }
  void merge_run(Byte* into, const Byte* first, std::size_t count, std::size_t stride) const override {
    one_.merge_run(into + place.at.merged, first + place.at.merged, count, stride);
    if (place.next_merging != nullptr) place.next_merging->merge_run(into, first, count, stride);
  }
  void merge_in(Byte* running, const Byte* other, Arena& arena) const override {
    one_.merge_in(running + place.at.running, other + place.at.running, arena);
    if (place.next != nullptr) place.next->merge_in(running, other, arena);
  }
  void unmerge(Byte* running, const Byte* other, Arena& arena) const override {
    one_.unmerge(running + place.at.running, other + place.at.running, arena);
    if (place.next != nullptr) place.next->unmerge(running, other, arena);
  }

  void write_results(const Byte* merged, const Byte* newer, const Byte* running, std::uint64_t size,
                     Word* frame) const override {
    write_own({merged, newer, running, size}, frame);
    if (place.next != nullptr) place.next->write_results(merged, newer, running, size, frame);
  }

  void save(Saver& saver, Part part, const Byte* own) const final {
    switch (part) {
      case Part::merged: return one_.save_merged(saver, own);
      case Part::running: return one_.save_running(saver, own);
      case Part::items: return one_.save_item(saver, own);
    }
  }
  void load(Loader& loader, Part part, Byte* own, Arena& arena) const final {
    switch (part) {
      case Part::merged: return one_.load_merged(loader, own, arena);
      case Part::running: return one_.load_running(loader, own, arena);
      case Part::items: return one_.load_item(loader, own, arena);
    }
  }

 private:
  // Apart, so that no temporary is alive at the jump to the next link.
  WEIR_INLINE void write_own(Summary summary, Word* frame) const {
    write_result(frame, place.result, one_.result(summary, place.at));
  }

  WEIR_INLINE void fold_own(const RowRun& run, std::size_t merged_at, std::size_t running_at,
                            [[maybe_unused]] Word null_flags, Arena& arena) const {
    if constexpr (requires { one_.kernel.kernel; }) {
      // Any column of a file may have nulls, and few do.
      if (one_.input.is_never_absent(null_flags)) {
        using Inner = Aggregate<decltype(one_.kernel.kernel), decltype(one_.input.inner)>;
        return fold_each(Inner{one_.kernel.kernel, one_.input.inner}, run, merged_at, running_at, arena);
      }
    }
    fold_each(one_, run, merged_at, running_at, arena);
  }

  Aggregate<Kernel, ReadSlot<T>> one_;
};

template <class T, class Kernel>
std::unique_ptr<AnyAggregate> erased(const AggregateCall& call, const Kernel& kernel) {
  return std::make_unique<ErasedAggregate<Kernel, T>>(kernel, call);
}

template <class T, class Kernel>
std::unique_ptr<AnyAggregate> skipping_nulls(const AggregateCall& call, const Kernel& kernel) {
  return erased<std::optional<T>>(call, SkipNulls<Kernel>{kernel});
}

/// For the commonest aggregates, a leaner form when the input is never null.
template <class T, class Kernel>
std::unique_ptr<AnyAggregate> lean(const AggregateCall& call, const Kernel& kernel) {
  if constexpr (!std::is_same_v<T, Text>) {
    if (!call.nullable) return erased<T>(call, kernel);
  }
  return skipping_nulls<T>(call, kernel);
}

}  // namespace weir::detail
