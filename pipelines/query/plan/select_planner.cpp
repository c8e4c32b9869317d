#include "query/plan/select_planner.hpp"

#include <algorithm>

#include "query/expression/scalars.hpp"

namespace weir::detail {
namespace {

constexpr std::string_view kBoundNames[] = {"window_start", "window_end", "window_time"};

const Expression* find_read(const Expression& value, const auto& wanted) {
  if (value.code == Code::read) return value.row == RowOf::event && wanted(value) ? &value : nullptr;
  for (const Expression& arg : value.args) {
    if (const Expression* found = find_read(arg, wanted)) return found;
  }
  return nullptr;
}

}  // namespace

std::optional<Bound> bound_named(const Syntax& syntax, const Statement& statement) {
  if (!statement.function || syntax.kind != Syntax::Kind::name) return std::nullopt;
  std::string name = lower_case(syntax.text);
  const std::string prefix = lower_case(statement.alias.value_or(statement.stream)) + ".";
  if (name.starts_with(prefix)) name.erase(0, prefix.size());
  const auto* found = std::ranges::find(kBoundNames, name);
  return found == std::end(kBoundNames) ? std::nullopt
                                        : std::optional(static_cast<Bound>(found - kBoundNames));
}

SelectPlanner::SelectPlanner(Planning& planning, std::vector<Expression> keys, bool first_keeps_nulls)
    : planning_(planning),
      output_(planning.stage.output),
      keys_(std::move(keys)),
      aggregates_(planning, planning.stage.aggregates, output_.frame.width, first_keeps_nulls) {
  output_.frame.width = 1 + keys_.size();
  for (const SelectItem& item : planning.statement.items) {
    const Syntax& value = item.value;
    if (value.kind == Syntax::Kind::star && !item.alias) {
      add_star(value.place);
    } else {
      add_item(item.alias.value_or(value.kind == Syntax::Kind::name ? value.text
                                                                    : std::string(value.place.text())),
               planning.checker.check(value, *this));
    }
  }
  if (planning.statement.having) also_having(*planning.statement.having);
}

void SelectPlanner::also_having(const Syntax& condition) {
  Expression test = planning_.checker.condition(condition, *this);
  if (output_.having) {
    test = planning_.checker.make(Code::logical_and, Type::boolean,
                                  {std::move(test), std::move(*output_.having)}, condition.place);
  }
  output_.having = std::move(test);
}

Expression SelectPlanner::column(const Syntax& name) {
  if (const auto bound = bound_named(name, planning_.statement)) return read_bound(*bound, name.place);
  std::vector<std::string> bounds;
  if (planning_.statement.function) bounds.assign(std::begin(kBoundNames), std::end(kBoundNames));
  return planning_.read_column(planning_.column_named(name.text, name.place, std::move(bounds)), name.place);
}

Expression SelectPlanner::read_bound(Bound bound, const Excerpt& place) {
  Slot& slot = bound == Bound::start ? output_.window_start : output_.window_end;
  if (slot == kNoSlot) slot = add_slot(output_.frame.width);
  Expression read{Code::read, Type::timestamp, false, RowOf::frame, slot, {}, place};
  if (bound != Bound::time) return read;
  constexpr Word kMillisecond = 1'000'000;
  return planning_.checker.make(*expr::find_operator("-"), Type::timestamp,
                                {read, {.type = Type::timestamp, .detail = kMillisecond}}, place);
}

void SelectPlanner::add_item(std::string name, Expression value) {
  if (std::ranges::count(items_, name, &Item::name) != 0) {
    value.place.fail("two columns are named " + in_quotes(name) + "; rename one with AS");
  }
  items_.push_back({std::move(name), std::move(value)});
}

void SelectPlanner::add_star(const Excerpt& place) {
  for (const std::size_t column : planning_.visible_columns()) {
    add_item(planning_.input.columns[column].name, planning_.read_column(column, place));
  }
  if (!planning_.statement.function) return;
  for (const Bound bound : {Bound::start, Bound::end, Bound::time}) {
    add_item(std::string(kBoundNames[static_cast<std::size_t>(bound)]), read_bound(bound, place));
  }
}

const Expression* SelectPlanner::find_column_if(bool in_items_too, const auto& wanted) const {
  if (in_items_too) {
    for (const Item& item : items_) {
      if (const Expression* found = find_read(item.value, wanted)) return found;
    }
  }
  return output_.having ? find_read(*output_.having, wanted) : nullptr;
}

const Expression* SelectPlanner::column_unused_by_keys(bool in_items_too) const {
  return find_column_if(in_items_too, [&](const Expression& column) {
    return std::ranges::none_of(keys_, [&](const Expression& key) {
      return find_read(key, [&](const Expression& used) { return used == column; }) != nullptr;
    });
  });
}

void SelectPlanner::replace_keys(Expression& value) const {
  const auto key = std::ranges::find(keys_, value);
  if (key != keys_.end()) {
    value = {Code::read, key->type,  key->nullable, RowOf::frame, static_cast<Word>(key - keys_.begin() + 1),
             {},         value.place};
  }
  for (Expression& arg : value.args) replace_keys(arg);
}

const Expression* SelectPlanner::read_keys_from_frame() {
  for (Item& item : items_) replace_keys(item.value);
  if (output_.having) replace_keys(*output_.having);
  return find_column_if(true, [](const Expression& /*column*/) { return true; });
}

std::vector<OutputColumn> SelectPlanner::project(const std::vector<Item>& items, Projection& projection) {
  std::vector<OutputColumn> columns;
  for (const auto& [name, value] : items) {
    const bool in_frame = value.code == Code::read && value.row == RowOf::frame;
    const Slot slot = in_frame ? value.slot() : add_slot(projection.frame.width);
    if (!in_frame) projection.items.push_back({value, slot});
    if (value.type == Type::text && std::ranges::count(projection.frame.text, slot) == 0)
      projection.frame.text.push_back(slot);
    columns.push_back({name, value.type, slot});
  }
  return columns;
}

// Then a row on which it fails is a bad row, which can be named and skipped.
void SelectPlanner::compute_on_arrival(Expression& item) {
  if (item.code == Code::read || item.code == Code::constant) return;
  item = {Code::read, item.type, item.nullable, RowOf::event, planning_.slot_for(item), {}, item.place};
}

void SelectPlanner::finish(bool items_are_of_one_event) {
  for (Item& item : items_) item.value = planning_.as_time_if_clock(std::move(item.value));
  if (items_are_of_one_event && !output_.having) {
    for (Item& item : items_) compute_on_arrival(item.value);
  }
  planning_.compiled.output = project(items_, output_);
  if (has_aggregates()) planning_.explain("totals", listed(aggregates_.results()));
  if (planning_.statement.having) planning_.explain("having", planning_.statement.having->place.brief());

  if (items_are_of_one_event) {
    planning_.stage.held = output_;
    planning_.compiled.held = planning_.compiled.output;
    return;
  }
  // The items are about groups, so a snapshot shows the columns that the query reads.
  std::vector<Item> read;
  for (const std::size_t column : planning_.visible_columns()) {
    const bool is_clock = planning_.input.snapshots && column == planning_.input.time_column;
    if (planning_.compiled.input.columns[column] == kNoSlot && !is_clock) continue;
    read.push_back({planning_.input.columns[column].name,
                    planning_.as_time_if_clock(planning_.read_column(column, {}))});
  }
  planning_.compiled.held = project(read, planning_.stage.held);
}

}  // namespace weir::detail
