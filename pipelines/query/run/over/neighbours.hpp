// LAG and LEAD.
#pragma once

#include <utility>

#include "query/run/over/waiting_row.hpp"
#include "weir/state/chunk_queue.hpp"

namespace weir::detail {

inline Value fallback_of(const NeighbourPlan& plan, RowRef row) noexcept {
  return plan.fallback == kNoSlot ? Value{0, true} : read_value(row.words, plan.fallback);
}

class Lag {
 public:
  Lag(Arena& arena, const Capacity& capacity, const NeighbourPlan& plan)
      : plan_(plan), chunks_(arena, sizeof(Value), 7), arena_(arena) {
    if (plan.distance > 1) chunks_.reserve(capacity.events, std::min(capacity.keys, capacity.events));
  }

  [[nodiscard]] std::size_t bytes() const noexcept {
    return sizeof(Oldest) + (plan_.distance > 1 ? sizeof(ChunkQueue) : 0);
  }

  void init(Byte* state) const noexcept {
    new (state) Oldest();
    if (plan_.distance > 1) new (&newer(state)) ChunkQueue();
  }

  void destroy(Byte* state) const noexcept {
    disown(as<Oldest>(state).value.word);
    if (plan_.distance <= 1) return;
    for (ChunkQueue& cells = newer(state); !cells.empty(); chunks_.pop(cells))
      disown(as<Value>(cells.head.cell).word);
    chunks_.clear(newer(state));
  }

  /// Text in the result lasts until the next call.
  WEIR_INLINE void write_result(Byte* state, RowRef row, Word* frame) {
    auto& oldest = as<Oldest>(state);
    Value value = read_value(row.words, plan_.input);
    const bool is_full = oldest.size == plan_.distance;
    Value result = plan_.distance == 0 ? value : is_full ? oldest.value : fallback_of(plan_, row);
    result.null ? set_null(frame, plan_.result) : void(frame[plan_.result] = result.word);
    if (plan_.distance == 0 || (value.null && plan_.skips_nulls)) return;

    if (plan_.may_point) {
      value.word = Text::own(value.word, arena_);
      if (is_full) Text::disown(std::exchange(shown_, oldest.value.word));
    }
    if (plan_.distance == 1 || oldest.size == 0) [[likely]] {
      oldest = {value, 1};
      return;
    }
    new (chunks_.push(newer(state))) Value(value);
    if (!is_full) return void(++oldest.size);
    oldest.value = as<Value>(newer(state).head.cell);
    chunks_.pop(newer(state));
  }

  void save(Saver& saver, Byte* state) const {
    const auto save_one = [&](const Byte* cell) {
      saver.put(as<Value>(cell).null);
      plan_.may_point ? Text::save(saver, as<Value>(cell).word) : saver.put(as<Value>(cell).word);
    };
    saver.put(as<Oldest>(state).size);
    if (as<Oldest>(state).size != 0) save_one(state);
    if (plan_.distance > 1) chunks_.for_each(newer(state), save_one);
  }
  void load(Loader& loader, Byte* state) const {
    const std::uint64_t size = as<Oldest>(state).size = loader.count();
    Loader::require(size <= plan_.distance);
    for (std::uint64_t i = 0; i < size; ++i) {
      auto* value = new (i == 0 ? state : chunks_.push(newer(state))) Value();
      loader.read(value->null);
      value->word = plan_.may_point ? Text::load(loader, arena_) : loader.get<Word>();
    }
  }

 private:
  struct Oldest {
    Value value;
    std::uint64_t size = 0;
  };

  static ChunkQueue& newer(Byte* state) noexcept { return as<ChunkQueue>(state + sizeof(Oldest)); }
  void disown(Word word) const noexcept {
    if (plan_.may_point) Text::disown(word);
  }

  NeighbourPlan plan_;
  Chunks chunks_;
  Word shown_ = 0;
  Arena& arena_;
};

class Lead {
 public:
  /// The rows of a key that are still in want, oldest first.
  struct State {
    WaitingRow* oldest = nullptr;
    WaitingRow* newest = nullptr;
    std::uint64_t seen = 0;  ///< Rows that count.
  };

  /// `number` is its place among the stage's LEADs.
  Lead(Arena& arena, const WaitingRows& rows, const NeighbourPlan& plan, std::size_t number) noexcept
      : plan_(plan), rows_(rows), number_(number), arena_(arena) {}

  /// Gives the row's value to those that were waiting for it, and has it wait in turn.
  void take(State& state, WaitingRow& row, Array<WaitingRow*>& complete) const {
    const RowRef event = rows_.event(row);
    const Value value = read_value(event.words, plan_.input);
    state.seen += value.null && plan_.skips_nulls ? 0 : 1;
    while (state.oldest != nullptr && state.seen - state.oldest->link(number_).seen == plan_.distance) {
      state.oldest->released_by = std::max(state.oldest->released_by, row.stamp.arrival);
      set(*state.oldest, value);
      let_oldest_go(state, complete);
    }
    set(row, fallback_of(plan_, event));
    append(state, row, state.seen);
  }

  /// No more rows will come, so those in want keep the fallback.
  void end(State& state, Array<WaitingRow*>& complete) const {
    while (state.oldest != nullptr) let_oldest_go(state, complete);
  }

  void for_each(const State& state, const auto& visit) const {
    for (WaitingRow* row = state.oldest; row != nullptr; row = row->link(number_).next) visit(*row);
  }

  void save(Saver& saver, const State& state) const {
    saver.put(state.seen);
    saver.put_record([&] {
      for_each(state, [&](WaitingRow& row) { saver.put(row.stamp.arrival, row.link(number_).seen); });
    });
  }
  void load(Loader& loader, State& state, const LoadedRows& rows) const {
    loader.read(state.seen);
    for (Loader links = loader.record(); !links.is_done();) {
      const auto found = rows.find(links.get<std::uint64_t>());
      Loader::require(found != rows.end() && found->second->link(number_).next == found->second);
      append(state, *found->second, links.get<std::uint64_t>());
    }
  }

 private:
  void append(State& state, WaitingRow& row, std::uint64_t seen) const noexcept {
    row.link(number_) = {nullptr, seen};
    (state.oldest == nullptr ? state.oldest : state.newest->link(number_).next) = &row;
    state.newest = &row;
  }

  void set(WaitingRow& row, Value value) const {
    Word* results = rows_.results(row);
    if (plan_.may_point) {
      value.word = Text::own(value.word, arena_);
      Text::disown(results[plan_.result]);
    }
    write_value(results, plan_.result, value);
  }

  void let_oldest_go(State& state, Array<WaitingRow*>& complete) const {
    WaitingRow* row = std::exchange(state.oldest, state.oldest->link(number_).next);
    complete.push_back_if(--row->missing == 0, row);
  }

  NeighbourPlan plan_;
  const WaitingRows& rows_;
  std::size_t number_;
  Arena& arena_;
};

}  // namespace weir::detail
