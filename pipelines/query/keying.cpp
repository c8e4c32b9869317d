// Follows each value from the input through the program, so that a key is known again under any name.
#include "query/keying.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "query/expression/scalars.hpp"
#include "query/program/program.hpp"

namespace weir::detail {
namespace {

/// Values with the same number are equal in all the rows that come of one event.
using ValueNumber = std::size_t;
using ValuesInRow = std::map<Slot, ValueNumber>;

class KeyTracer {
 public:
  explicit KeyTracer(const Program& program)
      : program_(program), on_bus_(program.buses.size()), sides_(program.stages.size()) {}

  Keying trace(const CompiledQuery& query, std::span<const Column> columns) && {
    for (std::size_t i = 0; i < columns.size(); ++i)
      on_bus_[0][query.input.columns[i]] = fresh(columns[i].name);
    const ValueNumber clock = fresh();
    on_bus_[0].try_emplace(query.input.time, clock);
    // Each bus comes after all that feed it, and so does each stage.
    std::size_t stage = 0;
    for (std::size_t bus = 0; bus < on_bus_.size(); ++bus) {
      if (stage < sides_.size() && program_.stages[stage].output_bus == bus) {
        ValuesInRow frame = through_stage(stage++);
        copy(program_.buses[bus].from_frame, frame, on_bus_[bus]);
      }
      along_bus(bus);
    }
    if (stage < sides_.size()) result_ = through_stage(stage);

    for (const ValueNumber part : common_.value_or(std::vector<ValueNumber>{}))
      keying_.input_key.push_back(names_[part]);
    for (const ValueNumber part : last_key_) {
      const auto found = std::ranges::find(
          query.output, part, [&](const OutputColumn& column) { return at(result_, column.slot); });
      if (found != query.output.end()) keying_.output_key.push_back(found - query.output.begin());
    }
    for (const OutputColumn& column : query.output) {
      const ValueNumber value = at(result_, column.slot);
      keying_.copied_columns.push_back(value <= clock ? std::optional(value) : std::nullopt);
    }
    return std::move(keying_);
  }

 private:
  struct Sides {
    ValuesInRow left;  // Or the only one.
    ValuesInRow right;
  };

  ValueNumber fresh(std::string name = "a result of the stage before") {
    names_.push_back(std::move(name));
    return names_.size() - 1;
  }

  ValueNumber at(ValuesInRow& row, Slot slot) { return row.contains(slot) ? row[slot] : row[slot] = fresh(); }

  std::vector<ValueNumber> parts_of(const RowKeys& keys, ValuesInRow& row) {
    std::vector<ValueNumber> parts;
    for (const Slot slot : keys.slots()) parts.push_back(at(row, slot));
    return parts;
  }

  /// The branches of a union may put different values in one slot.
  void copy(const std::vector<SlotCopy>& copies, ValuesInRow& from, ValuesInRow& to) {
    for (const SlotCopy& one : copies) {
      const ValueNumber value = at(from, one.from);
      if (to.try_emplace(one.to, value).first->second != value) to[one.to] = fresh();
    }
  }

  /// `held` is for the reads of any other event.
  ValueNumber value_of(const Expression& value, ValuesInRow& event, ValuesInRow& frame, ValuesInRow& held) {
    if (value.code == Code::read)
      return at(value.row == RowOf::event ? event : value.row == RowOf::frame ? frame : held, value.slot());
    if (value.kernel == expr::find_operator("canonical")->kernels.front())
      return value_of(value.args.front(), event, frame, held);
    // With its reads renumbered, it equals the same expression in any other stage.
    Expression renumbered = value;
    for (Expression& arg : renumbered.args)
      arg = {.code = Code::read, .detail = value_of(arg, event, frame, held)};
    const auto known = std::ranges::find(computed_, renumbered, &std::pair<Expression, ValueNumber>::first);
    if (known != computed_.end()) return known->second;
    return computed_.emplace_back(std::move(renumbered), fresh(value.place.brief())).second;
  }

  void along_bus(std::size_t number) {
    const Bus& bus = program_.buses[number];
    ValuesInRow& row = on_bus_[number];
    if (bus.limit) object("LIMIT counts the rows of all keys");
    for (const Preparation& step : bus.steps) {
      for (const auto* assignments : {&step.identity, &step.for_windows, &step.for_select}) {
        for (const auto& [value, slot] : *assignments) row[slot] = value_of(value, row, row, row);
      }
    }
    for (const Reader& reader : bus.readers) {
      switch (reader.kind) {
        case Reader::Kind::stage: sides_[reader.target].left = row; break;
        case Reader::Kind::left: copy(reader.copies, row, sides_[reader.target].left); break;
        case Reader::Kind::right: copy(reader.copies, row, sides_[reader.target].right); break;
        case Reader::Kind::bus: copy(reader.copies, row, on_bus_[reader.target]); break;
        case Reader::Kind::sink: result_ = row; break;
      }
    }
  }

  ValuesInRow through_stage(std::size_t number) {
    const Stage& stage = program_.stages[number];
    auto& [event, right] = sides_[number];
    const auto* join = std::get_if<JoinPlan>(&stage.window);
    const std::vector<ValueNumber> groups = parts_of(stage.group_keys, event);
    if (remembers(stage)) {
      std::vector<ValueNumber> route = parts_of(stage.route, event);
      last_key_ = groups.empty() ? route : groups;
      if (join != nullptr) {
        route.clear();
        for (const Slot slot : stage.route.slots()) {
          if (at(event, slot) == at(right, slot)) route.push_back(event[slot]);
        }
      }
      narrow_to(route, stage);
    }

    // The other side of a left join is null for any key.
    if (join != nullptr && join->rules.keeps_unmatched) right.clear();
    ValuesInRow frame;
    for (std::size_t i = 0; i < groups.size(); ++i) frame[static_cast<Slot>(1 + i)] = groups[i];
    for (const auto& [value, slot] : stage.output.items)
      frame[slot] = value_of(value, event, frame, join != nullptr ? right : event);
    return frame;
  }

  /// Whether one event can bear on the rows of another.
  static bool remembers(const Stage& stage) {
    if (const auto* join = std::get_if<JoinPlan>(&stage.window))
      return !join->gives_all_pairs || join->rules.by_time;
    const auto* plan = std::get_if<DataWindowPlan>(&stage.window);
    return plan == nullptr || plan->rules.rows_per != RowsPer::event ||
           !std::holds_alternative<NoWindow>(plan->members.front());
  }

  void narrow_to(const std::vector<ValueNumber>& route, const Stage& stage) {
    if (std::holds_alternative<SortPlan>(stage.window))
      return object("ORDER BY compares the rows of all keys");
    if (stage.preparation.retracts != kNoSlot) return object("a retraction names an id, and not a key");
    const std::string name = stage.window_name == "(none)" ? "its running total" : stage.window_name;
    if (route.empty()) {
      return object(std::holds_alternative<JoinPlan>(stage.window)
                        ? "its " + name + " does not match a key with the same key"
                        : name + " takes the events of all keys together");
    }
    if (!common_) common_ = route;
    const std::vector<ValueNumber> before = *common_;
    std::erase_if(*common_, [&](ValueNumber part) { return std::ranges::count(route, part) == 0; });
    if (common_->empty())
      object(name + " goes by " + listed(route) + ", and an earlier stage by " + listed(before));
  }

  [[nodiscard]] std::string listed(const std::vector<ValueNumber>& values) const {
    const auto name = [this](ValueNumber value) { return names_[value]; };
    return fmt::to_string(fmt::join(values | std::views::transform(name), ", "));
  }

  void object(std::string obstacle) {
    if (keying_.obstacle.empty()) keying_.obstacle = std::move(obstacle);
  }

  const Program& program_;
  std::vector<std::string> names_;  // By ValueNumber.
  std::vector<std::pair<Expression, ValueNumber>> computed_;
  std::vector<ValuesInRow> on_bus_;
  std::vector<Sides> sides_;  // By stage.
  ValuesInRow result_;
  std::optional<std::vector<ValueNumber>> common_;  // What the keys of all the stages so far have.
  std::vector<ValueNumber> last_key_;
  Keying keying_;
};

}  // namespace

Keying keying_of(const CompiledQuery& query, std::span<const Column> columns) {
  return KeyTracer(*query.program).trace(query, columns);
}

}  // namespace weir::detail
