#include "query/plan/select_planner.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "query/expression/scalars.hpp"

namespace weir::detail {
namespace {

const Expression* find_read(const Expression& value, const auto& wanted) {
  if (value.code == Code::read) return value.row == RowOf::event && wanted(value) ? &value : nullptr;
  for (const Expression& arg : value.args) {
    if (const Expression* found = find_read(arg, wanted)) return found;
  }
  return nullptr;
}

}  // namespace

std::optional<Bound> bound_named(const Syntax& syntax, const Statement& statement) {
  if (!statement.function || syntax.kind != Syntax::Kind::name || syntax.column) return std::nullopt;
  std::string name = lowered(syntax.text);
  const std::string prefix = lowered(statement.label()) + ".";
  if (name.starts_with(prefix)) name.erase(0, prefix.size());
  const auto* found = std::ranges::find(kBoundNames, name);
  return found == std::end(kBoundNames) ? std::nullopt
                                        : std::optional(static_cast<Bound>(found - kBoundNames));
}

std::string own_name(const Syntax& item) {
  return item.kind == Syntax::Kind::name ? item.text : std::string(item.place.text());
}

SelectPlanner::SelectPlanner(Planning& planning, std::vector<Expression> keys, NullsKept nulls_kept)
    : planning_(planning),
      output_(planning.stage.output),
      keys_(std::move(keys)),
      aggregates_(planning, planning.stage.aggregates, output_.frame.width, nulls_kept) {
  output_.frame.width = 1 + keys_.size();
  for (const SelectItem& item : planning.statement.items) {
    const Syntax& value = item.value;
    if (value.kind == Syntax::Kind::star && !item.alias) {
      add_star(value.place);
    } else {
      add_item(items_, {item.alias.value_or(own_name(value)), planning.checker.check(value, *this)});
      spellings_.push_back(&value);
    }
    spellings_.resize(items_.size());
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
  return planning_.read_column(planning_.column_named(name, bounds), name.place);
}

Expression SelectPlanner::read_bound(Bound bound, const Excerpt& place) {
  Slot& slot = bound == Bound::start ? output_.window_start : output_.window_end;
  if (slot == kNoSlot) slot = add_slot(output_.frame.width);
  Expression read{Code::read, Type::timestamp, false, RowOf::frame, slot, {}, place};
  if (bound != Bound::time) return read;
  return planning_.checker.make(*expr::find_operator("-"), Type::timestamp,
                                {read, {.type = Type::timestamp, .detail = word_of(kWindowTimeBeforeEnd)}},
                                place);
}

void SelectPlanner::add_star(const Excerpt& place) {
  for (const std::size_t column : planning_.from.starred())
    add_item(items_, {planning_.from.fields[column].column.name, planning_.read_column(column, place)});
  if (!planning_.statement.function) return;
  for (const Bound bound : {Bound::start, Bound::end, Bound::time})
    add_item(items_, {std::string(kBoundNames[static_cast<std::size_t>(bound)]), read_bound(bound, place)});
}

void SelectPlanner::read_as_window_start(const Expression& key) {
  const auto replace = [&](const auto& self, Expression& value) -> void {
    if (value == key) value = read_bound(Bound::start, value.place);
    for (Expression& arg : value.args) self(self, arg);
  };
  for (Selected& item : items_) replace(replace, item.value);
  if (output_.having) replace(replace, *output_.having);
}

const Expression* SelectPlanner::find_column_if(const auto& wanted) const {
  for (const Selected& item : items_) {
    if (const Expression* found = find_read(item.value, wanted)) return found;
  }
  return output_.having ? find_read(*output_.having, wanted) : nullptr;
}

bool SelectPlanner::shows_more_than_keys() const {
  const auto is_unused_by_keys = [&](const Expression& column) {
    return std::ranges::none_of(keys_, [&](const Expression& key) {
      return find_read(key, [&](const Expression& used) { return used == column; }) != nullptr;
    });
  };
  return find_column_if(is_unused_by_keys) != nullptr;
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
  for (Selected& item : items_) replace_keys(item.value);
  if (output_.having) replace_keys(*output_.having);
  return find_column_if([](const Expression& /*column*/) { return true; });
}

// Then a row on which it fails is a bad row, which can be named and skipped.
void SelectPlanner::compute_on_arrival(Expression& item) {
  if (item.code == Code::read || item.code == Code::constant) return;
  item = {Code::read, item.type, item.nullable, RowOf::event, planning_.slot_for(item), {}, item.place};
}

Relation SelectPlanner::finish(bool items_are_of_one_event,
                               const std::function<std::optional<TimeFacts>(const Syntax&)>& time_of) {
  for (std::size_t i = 0; i < items_.size(); ++i) {
    items_[i].value = planning_.as_time_if_clock(std::move(items_[i].value));
    if (items_are_of_one_event && !output_.having) compute_on_arrival(items_[i].value);
    if (spellings_[i] != nullptr) items_[i].time = time_of(*spellings_[i]);
  }
  Relation rows = planning_.draft.rows_of(planning_.stage_number.value(), items_);
  if (has_aggregates()) planning_.explain("totals", listed(aggregates_.results()));
  if (planning_.statement.having) planning_.explain("having", planning_.statement.having->place.brief());
  if (items_are_of_one_event) {
    planning_.stage.held = output_;
    planning_.draft.compiled.held = rows.frame;
  } else if (planning_.input.snapshots) {
    plan_snapshot();
  }
  return rows;
}

// The items are about groups, so a snapshot shows the columns that the query reads.
void SelectPlanner::plan_snapshot() {
  std::vector<Selected> read;
  for (const std::size_t column : planning_.from.starred()) {
    const Field& field = planning_.from.fields[column];
    if (field.slot.so_far() == kNoSlot && !field.time) continue;
    read.push_back({field.column.name, planning_.as_time_if_clock(planning_.read_column(column, {}))});
  }
  planning_.draft.compiled.held = project(read, planning_.stage.held);
}

}  // namespace weir::detail
