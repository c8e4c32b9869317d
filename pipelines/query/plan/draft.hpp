// A program while it is being planned.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "query/check/checker.hpp"
#include "query/compile.hpp"
#include "query/plan/relation.hpp"
#include "query/program/program.hpp"

namespace weir::detail {

/// A value that a select gives.
struct Selected {
  std::string name;
  Expression value;
  std::optional<TimeFacts> time{};
};

class Draft {
 public:
  Draft(const QueryInput& input, const Dialect& dialect, Program& program, CompiledQuery& compiled);

  /// The rows of the input that a stream's name means. Unless `times_as_timestamps`, a numeric time column
  /// keeps its type. Throws QueryError.
  Relation input_named(const std::string& name, const Excerpt& place, bool times_as_timestamps);

  /// A stage that reads `from`, with its account. Returns its place.
  std::size_t add_stage(const std::string& name, const Relation& from, const Excerpt& place);
  std::size_t add_bus();
  Slot add_bus_slot(std::size_t bus) { return add_slot(program.buses[bus].width); }
  /// The name is made unique. `explain` then adds to this account's part.
  void add_account(Account account);
  std::size_t add_family() noexcept { return ++families_; }

  /// What a stage gives, so far with no fields.
  Relation rows_of(std::size_t stage);
  /// Has the stage compute the items in its frame.
  Relation rows_of(std::size_t stage, const std::vector<Selected>& items);
  /// A slot of the stage's frame, on its bus.
  LazySlot on_bus(std::size_t stage, LazySlot in_frame);
  /// A value of the stage's event, on its bus. `in_event` gives the value's slot there.
  Field passed_on(std::size_t stage, Field field, const LazySlot& in_event, RowOf row = RowOf::event);
  /// Likewise, for a stage whose events are the rows that have the field.
  Field passed_on(std::size_t stage, const Field& field);
  std::vector<Carried> passed_on(std::size_t stage, std::vector<Carried> carried);
  /// How to make an input row of a late one.
  static std::vector<SlotCopy> late_row(const Relation& from);

  void explain(std::string_view topic, const std::string& text);

  /// Makes `result` what the query gives, and completes the program. Throws QueryError.
  void finish(const Relation& result);

  const QueryInput& input;
  const Dialect dialect;
  Program& program;
  CompiledQuery& compiled;

 private:
  using Lines = std::vector<std::pair<std::string, std::string>>;

  Slot gate_for(std::size_t named_input);
  void write_explanation();

  std::vector<LazySlot> input_slots_;
  std::vector<Slot> input_gates_;
  std::vector<Lines> explanations_;  // By account.
  std::size_t families_ = 0;
};

/// Notes that a stage reads a slot, so that it keeps long text there alive.
void note_use(RowEvents& events, Slot slot, Type type);

/// Gives each item a slot in the frame.
std::vector<OutputColumn> project(const std::vector<Selected>& items, Projection& projection);

}  // namespace weir::detail
