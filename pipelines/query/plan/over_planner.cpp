// Plans a select with OVER: a stage for each order that its calls go by.
#include <algorithm>
#include <map>

#include "query/check/buckets.hpp"
#include "query/plan/expansion.hpp"
#include "query/plan/over_calls.hpp"
#include "query/plan/planners.hpp"

namespace weir::detail {
namespace {

using namespace std::string_literals;
using Order = OverPlan::Order;

/// Calls that can share a stage.
struct CallGroup {
  Order order;
  const Syntax* time;  // Or the bucket; null if they go by arrival.
  std::vector<const Syntax*> calls{};

  [[nodiscard]] bool has_lead() const {
    return std::ranges::any_of(calls, [](const Syntax* call) { return call->text == "lead"; });
  }
  /// Arrival is lost to any other order. LEAD loses the time, unless it ends with a bucket.
  [[nodiscard]] int turn() const {
    return order == Order::arrival ? 0 : order == Order::bucket ? 2 : has_lead() ? 3 : 1;
  }
};

/// Whether a row's results need no later row of its bucket, so that it need not wait for the bucket's end.
bool goes_by_time_within(const Syntax& call, const Syntax& bucket, const Relation& from) {
  const OverSyntax& over = call.over.front();
  if (over.order_by.empty() || over.order_by[0].descending || call.text == "lead" ||
      over.to.kind == FrameEnd::Kind::unbounded_following)
    return false;
  const std::optional<TimeFacts> time = from.time_of(over.order_by[0]);
  const std::optional<TimeFacts> buckets = from.time_of(bucket);
  return time && buckets && buckets->is_bucket_of(*time);
}

CallGroup group_of(const Syntax& call, const Relation& from) {
  const OverSyntax& over = call.over.front();
  const Syntax* bucket = bucket_among(over.partition_by, from);
  if (bucket != nullptr && !goes_by_time_within(call, *bucket, from)) return {Order::bucket, bucket};
  return over.order_by.empty() ? CallGroup{Order::arrival, nullptr}
                               : CallGroup{Order::time, over.order_by.data()};
}

/// Of the items and QUALIFY, in the order of their stages.
std::vector<CallGroup> groups_of(const Statement& select, const Relation& from) {
  std::vector<CallGroup> groups;
  const auto add = [&](const Syntax& call) {
    if (!has_over(call)) return;
    for_each_child(call, [](const Syntax& child) {
      if (has_part(child, has_over))
        child.place.fail("OVER cannot be used inside another; select the inner one in a subquery");
    });
    const CallGroup wanted = group_of(call, from);
    auto group = std::ranges::find_if(groups, [&](const CallGroup& other) {
      return other.order == wanted.order &&
             (wanted.time == nullptr || same_syntax(*other.time, *wanted.time));
    });
    (group == groups.end() ? groups.emplace_back(wanted) : *group).calls.push_back(&call);
  };
  for (const SelectItem& item : select.items) item.value.walk(add);
  if (select.qualify) select.qualify->walk(add);
  std::ranges::stable_sort(groups, {}, &CallGroup::turn);
  return groups;
}

class OverStage final : private Names {
 public:
  OverStage(Draft& draft, const Statement& select, const Relation& from, const CallGroup& group,
            const std::string& name)
      : planning_(draft, select, from, true, name),
        plan_(planning_.stage.window.emplace<OverPlan>()),
        hands_time_on_(group.order == Order::bucket || !group.has_lead()) {
    planning_.filter_by_where();
    plan_order(group);
    OverCalls calls(planning_, plan_, group.order == Order::bucket ? group.time : nullptr);
    for (const Syntax* call : group.calls) {
      if (!results_.contains(call->place.begin)) results_.emplace(call->place.begin, calls.add(*call));
    }
    calls.finish();
  }

  /// Gives all that it reads, and a hidden column for each call, whose name then takes the call's place.
  Relation pass_on(Statement& select) {
    planning_.close(guard_);
    Draft& draft = planning_.draft;
    const std::size_t stage = planning_.stage_number.value();
    Relation rows = draft.rows_of(stage);
    for (const Field& field : planning_.from.fields) {
      rows.fields.push_back(draft.passed_on(stage, field));
      rows.fields.back().time = time_after(field.time);
    }
    std::map<std::size_t, std::size_t> columns;
    for (const auto& [place, result] : results_) {
      columns[place] = rows.fields.size();
      note_use(planning_.stage.output.frame, result.slot(), result.type);
      rows.fields.push_back(
          {{"\0over"s, result.type, result.nullable}, draft.on_bus(stage, LazySlot(result.slot()))});
    }
    const auto replace = [&](const auto& self, Syntax& node) -> void {
      if (!has_over(node) || !columns.contains(node.place.begin))
        return for_each_child(node, [&](Syntax& child) { self(self, child); });
      node = column_at(columns[node.place.begin], node.place);
    };
    Statement::for_each_clause(select, [&](Syntax& clause) { replace(replace, clause); });
    select.filters.clear();
    select.where.reset();
    return with_carried(std::move(rows));
  }

  Relation select() {
    const Statement& statement = planning_.statement;
    std::vector<Selected> items;
    for (const auto& [value, alias] : statement.items)
      add_item(items, {alias.value(), planning_.checker.check(value, *this),
                       time_after(planning_.from.time_of(value))});
    if (statement.qualify) {
      planning_.stage.output.having = planning_.checker.condition(*statement.qualify, *this);
      planning_.explain("qualify", statement.qualify->place.brief());
    }
    planning_.close(guard_);
    return with_carried(planning_.draft.rows_of(planning_.stage_number.value(), items));
  }

 private:
  Expression column(const Syntax& name) override {
    return planning_.read_column(planning_.column_named(name), name.place);
  }
  Expression aggregate(const Syntax& call) override { return Names::window(call); }
  Expression window(const Syntax& call) override { return results_.at(call.place.begin); }

  void plan_order(const CallGroup& group) {
    plan_.order = group.order;
    planning_.stage.window_name = "over";
    if (group.time == nullptr) return;
    const Syntax& time = *group.time;
    if (group.order == Order::time && time.descending) {
      time.place.fail(
          "this order would need the whole stream; put a bucket such as time_bucket(INTERVAL '1' MINUTE, ts) "
          "in PARTITION BY, or for each key's latest row write last(x) with GROUP BY and EMIT FINAL");
    }
    awaited_ = planning_.require_time(
        time, group.order == Order::bucket
                  ? "a bucket in PARTITION BY"
                  : "any other order would need the whole stream, so without a bucket in PARTITION BY, OVER");
    plan_.time = planning_.slot_for(planning_.timestamp_over_event(time));
    plan_.trail = awaited_->trail;
    if (group.order == Order::time) {
      guard_ = planning_.guard_for(time);
      planning_.stage.trail = plan_.trail;
      return;
    }
    if (awaited_->may_be_late) guard_ = Guard{plan_.time, plan_.trail};
    // Each bucket closes at its own moment if each of the times in it does.
    planning_.stage.trail =
        is_bucket_call(time) ? planning_.from.time_of(bucket_of(time).time).value().trail : plan_.trail;
  }

  [[nodiscard]] std::optional<TimeFacts> time_after(const std::optional<TimeFacts>& facts) const {
    if (!facts || !hands_time_on_) return std::nullopt;
    return awaited_ ? facts->after(*awaited_, awaited_->trail) : facts;
  }

  Relation with_carried(Relation rows) {
    if (!awaited_ && hands_time_on_)
      rows.carried = planning_.draft.passed_on(planning_.stage_number.value(), planning_.from.carried);
    return rows;
  }

  Planning planning_;
  OverPlan& plan_;
  bool hands_time_on_;
  std::optional<TimeFacts> awaited_;
  std::optional<Guard> guard_;
  std::map<std::size_t, Expression> results_;  // By where the call begins.
};

}  // namespace

Relation plan_over(Draft& draft, Statement statement, Relation from, const std::string& name) {
  for (;;) {
    const std::vector<CallGroup> groups = groups_of(statement, from);
    if (groups.empty())
      return plan_map(draft, statement, from, true, name);  // Which refuses the OVER in WHERE.
    OverStage stage(draft, statement, from, groups.front(), groups.size() == 1 ? name : name + ".over");
    if (groups.size() == 1) return stage.select();
    from = stage.pass_on(statement);
  }
}

}  // namespace weir::detail
