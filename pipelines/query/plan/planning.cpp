#include "query/plan/planning.hpp"

#include <algorithm>

#include "io/table/source.hpp"
#include "query/expression/scalars.hpp"

namespace weir::detail {
namespace {

// The command carries its own values, such as line numbers, in columns whose names no query can spell.
bool is_hidden(const Column& column) { return column.name.starts_with('\0'); }

class EventNames final : public Names {
 public:
  EventNames(Planning& planning, std::string_view clause) : planning_(planning), clause_(clause) {}

  Expression column(const Syntax& name) override {
    return planning_.read_column(planning_.column_named(name.text, name.place), name.place);
  }
  Expression aggregate(const Syntax& call) override {
    call.place.fail("an aggregate cannot be used in " + std::string(clause_) +
                    (clause_ == "where" || clause_ == "a filter" ? "; test it in having" : ""));
  }

 private:
  Planning& planning_;
  std::string_view clause_;
};

class NoNames final : public Names {
 public:
  explicit NoNames(std::string_view what) : what_(what) {}

  Expression column(const Syntax& name) override {
    name.place.fail(std::string(what_) + " must be a constant");
  }
  Expression aggregate(const Syntax& call) override { return column(call); }

 private:
  std::string_view what_;
};

}  // namespace

Planning::Planning(const Statement& given_statement, const QueryInput& given_input, const Dialect& dialect,
                   Program& program, CompiledQuery& given_compiled)
    : statement(given_statement),
      input(given_input),
      stage(program.stages.emplace_back()),
      constants(program.constants),
      compiled(given_compiled),
      checker(dialect, program.constants) {
  stage.events.width = 1;
  compiled.input.columns.assign(input.columns.size(), kNoSlot);
  if (input.has_clock) compiled.input.time = stage.time = add_event_slot(Type::timestamp);
}

std::optional<std::size_t> Planning::find(std::string_view name) const {
  if (name.starts_with('\0')) return std::nullopt;
  if (const auto column = find_column(input.columns, name)) return column;
  const std::string prefix = lower_case(statement.alias.value_or(statement.stream)) + ".";
  if (!lower_case(name).starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  return name.starts_with('\0') ? std::nullopt : find_column(input.columns, name);
}

std::size_t Planning::column_named(std::string_view name, const Excerpt& place,
                                   std::vector<std::string> also) const {
  if (const auto column = find(name)) return *column;
  for (const SelectItem& item : statement.items) {
    if (item.alias == name && item.value.place.end < place.begin) {
      place.fail(in_quotes(name) + " names an item of the select list, which cannot be used here; write " +
                 item.value.place.brief() + " again");
    }
  }
  std::vector<std::string> names;
  for (const std::size_t column : visible_columns()) names.push_back(input.columns[column].name);
  names.insert(names.end(), also.begin(), also.end());
  place.fail("unknown column " + in_quotes(name) + suggest(name, names, "columns"));
}

std::vector<std::size_t> Planning::visible_columns() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < input.columns.size(); ++column) {
    if (!is_hidden(input.columns[column]) && column != input.op_column) columns.push_back(column);
  }
  return columns;
}

Expression Planning::read_column(std::size_t column, const Excerpt& place) {
  const Column& described = input.columns[column];
  Slot& slot = compiled.input.columns[column];
  if (slot == kNoSlot) slot = add_event_slot(described.type);
  return {.code = Code::read,
          .type = described.type,
          .nullable = described.nullable,
          .detail = slot,
          .place = place};
}

Expression Planning::over_event(const Syntax& syntax, std::string_view clause) {
  EventNames names(*this, clause);
  return checker.check(syntax, names);
}

Expression Planning::condition_over_event(const Syntax& syntax, std::string_view clause) {
  EventNames names(*this, clause);
  return checker.condition(syntax, names);
}

Expression Planning::constant(const Syntax& syntax, std::string_view what) {
  NoNames names(what);
  Expression value = checker.check(syntax, names);
  const Value result = evaluate(value, {{}, constants});
  if (result.null) syntax.place.fail(std::string(what) + " cannot be null");
  return {.type = value.type, .detail = result.word, .place = syntax.place};
}

Expression Planning::timestamp_over_event(const Syntax& syntax) {
  return checker.as_timestamp(as_time_if_clock(over_event(syntax, "a timestamp")));
}

Expression Planning::as_time_if_clock(Expression value) const {
  const bool is_clock = input.has_clock && input.time_column && value.code == Code::read &&
                        value.row == RowOf::event &&
                        value.slot() == compiled.input.columns[*input.time_column];
  if (!is_clock || value.type == Type::timestamp) return value;
  return {.code = Code::read, .type = Type::timestamp, .detail = stage.time, .place = value.place};
}

Slot Planning::add_event_slot(Type type) {
  const Slot slot = add_slot(stage.events.width);
  if (type == Type::text) stage.events.text.push_back(slot);
  return slot;
}

Slot Planning::slot_for(Expression value) {
  if (value.code == Code::read) return value.slot();
  // The lists are planned in the order in which they run, so whatever is found here is ready in time.
  for (const auto* earlier :
       {&stage.preparation.identity, &stage.preparation.for_windows, &stage.preparation.for_select}) {
    const auto found = std::ranges::find(*earlier, value, &Assignment::value);
    if (found != earlier->end()) return found->slot;
  }
  const Slot slot = add_event_slot(value.type);
  computing->push_back({std::move(value), slot});
  return slot;
}

std::vector<Expression> Planning::keys_from(const std::vector<Syntax>& keys) {
  std::vector<Expression> checked;
  for (const Syntax& key : keys) {
    Expression value = over_event(key, "a key");
    if (!value.reads(RowOf::event)) {
      key.place.fail(key.kind == Syntax::Kind::text
                         ? "a key cannot be a constant; a column's name goes in backticks, not quotes"
                         : "a key cannot be a constant");
    }
    if (checked.size() == RowKeys::kMostParts) key.place.fail("a key may have at most 63 parts");
    if (!contains(checked, value)) checked.push_back(std::move(value));
  }
  return checked;
}

RowKeys Planning::row_keys(const std::vector<Expression>& keys) {
  RowKeys row;
  for (const Expression& key : keys) {
    row.add(slot_for(key.type == Type::real
                         ? checker.make(*expr::find_operator("canonical"), Type::real, {key}, key.place)
                         : key),
            key.type);
  }
  return row;
}

void Planning::require_clock(const Excerpt& place) const {
  if (!input.has_clock)
    place.fail(place.brief() + " needs a clock; name its column with --time, or give --time system");
}

void Planning::explain(std::string_view topic, const std::string& text) {
  constexpr std::size_t kColumn = 10;
  compiled.explanation += std::string(topic) + std::string(kColumn - topic.size(), ' ') + text + "\n";
}

std::string listed(const std::vector<Expression>& expressions, std::string_view none) {
  std::string list;
  for (const Expression& expression : expressions)
    list += (list.empty() ? "" : ", ") + expression.place.brief();
  return expressions.empty() ? std::string(none) : list;
}

bool contains(const std::vector<Expression>& expressions, const Expression& wanted) {
  return std::ranges::find(expressions, wanted) != expressions.end();
}

}  // namespace weir::detail
