// A stream of rows as the planner sees it: the input, or what some part of the query gives.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "query/plan/time_facts.hpp"
#include "rows/layout.hpp"

namespace weir::detail {

/// A column gets its slot when something first reads it, so what nobody reads is not parsed or passed on.
class LazySlot {
 public:
  LazySlot() = default;
  explicit LazySlot(Slot slot) : state_(std::make_shared<State>(State{slot, nullptr})) {}
  explicit LazySlot(std::function<Slot()> make)
      : state_(std::make_shared<State>(State{kNoSlot, std::move(make)})) {}

  Slot operator()() const { return state_->slot != kNoSlot ? state_->slot : state_->slot = state_->make(); }
  /// kNoSlot if nothing has read it.
  [[nodiscard]] Slot so_far() const noexcept { return state_->slot; }

 private:
  struct State {
    Slot slot;
    std::function<Slot()> make;
  };
  std::shared_ptr<State> state_;
};

struct Field {
  /// No query can spell its name.
  [[nodiscard]] bool is_hidden() const noexcept { return column.name.starts_with('\0'); }

  Column column;
  LazySlot slot{};
  std::optional<TimeFacts> time{};
  std::string table{};
  bool in_star = true;
  bool needs_table = false;  ///< USING has given its bare name to the left side.
};

/// A value of the input row that travels with it for as long as it may prove late.
struct Carried {
  Field field;
  LazySlot in_input;
};

struct Relation {
  /// Throws QueryError if the name could mean several.
  [[nodiscard]] std::optional<std::size_t> find(const Syntax& name) const;
  /// Fails with the nearest of the columns and `also`.
  [[nodiscard]] std::size_t require(const Syntax& name, const std::vector<std::string>& also = {}) const;
  /// Those that `*` stands for.
  [[nodiscard]] std::vector<std::size_t> starred() const;
  [[nodiscard]] std::optional<TimeFacts> time_of(const Syntax& syntax) const;

  std::size_t bus = 0;
  Slot gate = kNoSlot;
  std::vector<Field> fields{};
  std::vector<Carried> carried{};

  bool is_input = false;  ///< Its fields are the one input's columns.
  bool is_lookup = false;
  bool is_sparse = false;  ///< It has far fewer rows than there are events.
  /// The time column, where it keeps the type of its numbers.
  std::optional<std::size_t> numeric_clock{};
  /// The words that make it revise its rows, so that nothing can read it.
  std::optional<Excerpt> revises{};

  /// If it is just what a stage gives: that stage, and the columns of its frame.
  std::optional<std::size_t> stage{};
  std::vector<OutputColumn> frame{};
};

}  // namespace weir::detail
