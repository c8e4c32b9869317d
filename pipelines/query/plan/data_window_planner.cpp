// Plans `from T#window...`: the form of its rows, the cheapest store, and how it splits over workers.
#include <algorithm>

#include "query/aggregates/row_aggregates.hpp"
#include "query/parse/tokens.hpp"
#include "query/plan/member_planner.hpp"
#include "query/plan/planners.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

WindowFacts facts_of(const RowWindow& member) {
  return std::visit([]<class Window>(const Window& /*window*/) { return kFactsOf<Window>; }, member);
}

bool starts_early(const RowWindow& member) {
  return std::visit([](const auto& window) { return window.starts_early(); }, member);
}

void let_forced_timers_sleep(RowWindow& member) {
  const auto mark = [](auto& window) {
    if constexpr (requires { window.flags; }) window.flags.empty_is_unseen = true;
  };
  std::visit(mark, member);
}

bool is_within(const std::vector<Expression>& some, const std::vector<Expression>& all) {
  return std::ranges::all_of(some, [&](const Expression& one) { return contains(all, one); });
}

class DataWindowPlanner {
 public:
  explicit DataWindowPlanner(Planning& planning)
      : planning_(planning),
        statement_(planning.statement),
        stage_(planning.stage),
        steps_(stage_.preparation),
        windows_(stage_.window.emplace<DataWindowPlan>()) {}

  Relation run() {
    plan_retraction();
    has_window() ? planning_.filter_by({}) : planning_.filter_by_where();
    planning_.computing = &steps_.for_windows;
    plan_members();
    group_ = planning_.keys_from(statement_.group_by);
    planning_.row_keys(partition_);  // Also an event that `where` rejects needs its window's key.
    plan_where();
    planning_.computing = &steps_.for_select;
    SelectPlanner select(planning_, group_, has_window() ? NullsKept::by_first_and_last : NullsKept::by_none);
    plan_rows(select);
    if (statement_.emit) return plan_final(select);
    plan_keys();
    plan_store();
    plan_split();

    const bool has_batches = std::ranges::any_of(
        windows_.members, [](const RowWindow& member) { return facts_of(member).role == Role::batch; });
    const bool shows_arrivals =
        windows_.rules.rows_per != RowsPer::group && !has_batches && !windows_.rules.removes;
    Relation rows = select.finish(windows_.rules.rows_per == RowsPer::event, [&](const Syntax& item) {
      return shows_arrivals ? planning_.from.time_of(item) : std::nullopt;
    });
    planning_.close();
    if (shows_arrivals)
      rows.carried = planning_.draft.passed_on(planning_.stage_number.value(), planning_.from.carried);
    for (Field& field : rows.fields)
      field.column.nullable |= !shows_arrivals;  // A group may have no event left.
    rows.is_sparse |= has_batches && windows_.rules.rows_per == RowsPer::group;
    if (statement_.streams == Streams::both) rows.revises = statement_.streams_place;
    return rows;
  }

 private:
  [[nodiscard]] bool has_window() const { return !statement_.windows.empty(); }
  [[nodiscard]] bool is_single() const { return windows_.members.size() == 1; }
  [[nodiscard]] bool retracts() const { return steps_.retracts != kNoSlot && has_window(); }
  [[nodiscard]] bool has_groups() const { return windows_.rules.rows_per != RowsPer::event; }
  template <class Window>
  [[nodiscard]] bool is_just() const {
    return is_single() && std::holds_alternative<Window>(windows_.members.front());
  }

  /// Each event leaves on its own account, so giving every group its own window changes nothing.
  [[nodiscard]] bool is_per_group_alone() const {
    return partition_.empty() && !retracts() && !(statement_.where && has_window()) &&
           (is_just<NoWindow>() || is_just<KeepAll>() || is_just<TimeWindow>());
  }

  void plan_retraction() {
    const QueryInput& input = planning_.input;
    if (!input.id_column || !input.op_column) return;
    planning_.computing = &steps_.identity;
    if (!planning_.from.is_input || statement_.emit)
      unsupported(statement_.stream_place, "retractions (--id) with stages, joins, several inputs or EMIT");
    Expression op = planning_.read_column(*input.op_column, {});
    stage_.ids = planning_.row_keys({planning_.read_column(*input.id_column, {})});
    const Expression remove{.type = Type::text, .detail = short_text("remove")};
    if (op.type == Type::text) {
      steps_.retracts =
          planning_.slot_for(planning_.checker.make(Code::is, Type::boolean, {std::move(op), remove}, {}));
    }
  }

  void plan_members() {
    const DataWindowSyntax* batch = nullptr;
    for (const DataWindowSyntax& syntax : statement_.windows) {
      if (syntax.name == "groupwin") {
        plan_groupwin(syntax);
        continue;
      }
      PlannedMember member = plan_member(planning_, syntax);
      const Role role = facts_of(member.window).role;
      if ((role == Role::batch || role == Role::first_time) && !statement_.retain_union &&
          std::exchange(batch, &syntax) != nullptr) {
        syntax.place.fail(
            "an intersection can have only one batch window, and firsttime counts as one; retain-union can "
            "have several");
      }
      if (member.counts_events) counting_ = &syntax;
      independent_ = std::move(member.independent_keys);
      windows_.members.push_back(std::move(member.window));
      stage_.window_name += (stage_.window_name.empty() ? "" : "#") + syntax.place.brief();
    }
    if (!has_window()) {
      windows_.members.emplace_back(NoWindow{});
      stage_.window_name = "(none)";
    }
    windows_.is_union = statement_.retain_union && !is_single();
    if (!is_single()) independent_.clear();
    planning_.explain("window", stage_.window_name + (is_single()         ? ""
                                                      : windows_.is_union ? ", as a union"
                                                                          : ", as an intersection"));
  }

  void plan_groupwin(const DataWindowSyntax& syntax) {
    if (&syntax != &statement_.windows.front()) syntax.place.fail("groupwin must come first, and only once");
    if (statement_.windows.size() == 1)
      syntax.place.fail("groupwin needs a window after it, such as #length(100)");
    if (syntax.args.empty()) syntax.place.fail("groupwin needs a key, such as #groupwin(sym)");
    partition_ = planning_.keys_from(syntax.args);
  }

  void plan_where() {
    if (!statement_.where || !has_window()) return;
    steps_.where = planning_.condition_over_event(*statement_.where, "where");
    steps_.selected = planning_.add_event_slot(Type::boolean);
    const std::string test = statement_.where->place.brief();
    planning_.explain("where", test + ", after the window");
    if (counting_ == nullptr) return;
    planning_.draft.compiled.hints.push_back(
        "where comes after #" + counting_->name + ", so the events that it rejects still take up room; " +
        "to keep them out, write from " + statement_.stream + "(" + test + ")");
  }

  void plan_rows(SelectPlanner& select) {
    SelectRules& rules = windows_.rules;
    rules.inserts = statement_.streams != Streams::remove;
    rules.removes = statement_.streams != Streams::insert;
    rules.remove_label = statement_.streams == Streams::remove ? Op::insert : Op::remove;
    if (!partition_.empty() && group_.empty() && select.has_aggregates()) {
      planning_.draft.compiled.hints.push_back(
          "#groupwin keeps a window for each key, but the aggregates cover all of those windows; for each "
          "key's own, add group by " +
          listed(partition_));
    }
    if (select.shows_more_than_keys() || (group_.empty() && !select.has_aggregates())) {
      rules.rows_per = select.has_aggregates() ? RowsPer::event_with_totals : RowsPer::event;
    } else {
      rules.rows_per = RowsPer::group;
      rules.rows_for_empty = group_.empty() && !steps_.where;  // `where` drops even a forced update.
      needs_sample_ = select.read_keys_from_frame() != nullptr;
    }
    if (!rules.rows_for_empty) std::ranges::for_each(windows_.members, let_forced_timers_sleep);
  }

  Relation plan_final(SelectPlanner& select) {
    const EmitSyntax& emit = *statement_.emit;
    if (emit.early)
      emit.place.fail("EMIT EARLY is for buckets and window functions; this query gives each row at once");
    if (has_window() || windows_.rules.rows_per != RowsPer::group || needs_sample_ ||
        windows_.rules.removes) {
      emit.place.fail(
          "EMIT FINAL is for a running total: aggregates and the keys of GROUP BY, with no data window");
    }
    stage_.route = stage_.keys = stage_.group_keys = planning_.row_keys(group_);
    planning_.explain("key", listed(group_, "none"));
    planning_.explain("rows", "one for each group, at the stop");
    planning_.explain("store", std::string(describe(StoreKind::fold)));
    planning_.explain_split(group_);
    Relation rows = select.finish(false, [](const Syntax& /*item*/) { return std::nullopt; });
    planning_.close();
    rows.is_sparse = true;
    stage_.window = FinalPlan{};  // Which ends the life of `windows_`.
    return rows;
  }

  void plan_keys() {
    // Events that expire together would come out key by key, which only rows for groups allow.
    const bool keeps_order =
        windows_.rules.rows_per == RowsPer::group || !windows_.rules.removes || !is_just<TimeWindow>();
    const bool same_keys = is_within(partition_, group_) && is_within(group_, partition_);
    if (has_groups() && (same_keys || (is_per_group_alone() && keeps_order))) partition_ = group_;
    stage_.keys = planning_.row_keys(partition_);
    if (has_groups()) stage_.group_keys = planning_.row_keys(group_);
    stage_.starts_early = partition_.empty() && std::ranges::any_of(windows_.members, starts_early);
    planning_.explain("key", listed(partition_, "none: all events share one window"));
    const std::string group = group_.empty() ? "" : " of " + listed(group_);
    planning_.explain("rows",
                      windows_.rules.rows_per == RowsPer::group
                          ? group_.empty() ? "one for each change" : "one for each change to a group" + group
                      : has_groups() ? "one for each event, with the totals of its group" + group
                                     : "one for each event");
  }

  [[nodiscard]] Leaving how_events_leave_groups() const {
    const bool within_partition = is_within(partition_, group_);
    // If each member lets go of its oldest first, then so do their intersection and their union.
    const bool all_in_order = std::ranges::all_of(windows_.members, [](const RowWindow& member) {
      return facts_of(member).leaving == Leaving::oldest_first;
    });
    if (all_in_order && within_partition && !retracts()) return Leaving::oldest_first;
    if (windows_.is_union) return Leaving::in_any_order;
    for (const RowWindow& member : windows_.members) {
      const WindowFacts facts = facts_of(member);
      if (facts.role == Role::batch) return within_partition ? Leaving::all_at_once : Leaving::in_any_order;
    }
    const bool never = is_single() && facts_of(windows_.members.front()).leaving == Leaving::all_at_once;
    return never && !retracts() ? Leaving::all_at_once : Leaving::in_any_order;
  }

  void plan_store() {
    SelectRules& rules = windows_.rules;
    rules.leaving = how_events_leave_groups();
    rules.where_after = steps_.where.has_value();
    rules.group_is_partition = partition_ == group_;
    const WindowFacts window = facts_of(windows_.members.front());
    const StoreFacts facts{
        .window = window,
        .merges = RowAggregates(stage_.aggregates).bytes().merged != 0,
        .composed = !is_single(),
        .shows_held_events = rules.rows_per == RowsPer::group ? needs_sample_ : window.role == Role::batch,
        .retracts = steps_.retracts != kNoSlot,
        .old_stream = rules.removes,
        .where_after = rules.where_after,
        .regrouped = has_groups() && !rules.group_is_partition,
        .snapshots = planning_.input.snapshots};
    if (store_but_for_snapshots(facts) == StoreKind::laps && has_groups())
      rules.length = std::get<Length>(windows_.members.front()).length;
    const auto [kind, why_linked] = choose_store(facts);
    windows_.store = kind;
    planning_.explain("store", kind != StoreKind::linked ? std::string(describe(kind))
                               : has_window()
                                   ? std::string(describe(kind)) + ", because " + std::string(why_linked)
                                   : "linked, though with no window it keeps no events");
  }

  void plan_split() {
    std::vector<Expression> candidates = partition_;
    candidates.insert(candidates.end(), independent_.begin(), independent_.end());
    std::vector<Expression> route;
    for (Expression& key : candidates) {
      if (!contains(route, key) && (!has_groups() || contains(group_, key)) &&
          route.size() < RowKeys::kMostParts)
        route.push_back(key);
    }
    if (!route.empty() && steps_.retracts == kNoSlot) {
      stage_.route = planning_.row_keys(route);
      return planning_.explain("workers", "split by " + listed(route));
    }
    planning_.explain("workers", std::string("one, because ") +
                                     (steps_.retracts != kNoSlot ? "a retraction names an id, and not a key"
                                      : !candidates.empty() ? "the totals cover several of the window's keys"
                                                            : "all events share one window"));
  }

  Planning& planning_;
  const Statement& statement_;
  Stage& stage_;
  Preparation& steps_;
  DataWindowPlan& windows_;
  std::vector<Expression> partition_;
  std::vector<Expression> group_;
  std::vector<Expression> independent_;
  const DataWindowSyntax* counting_ = nullptr;
  bool needs_sample_ = false;
};

}  // namespace

Relation plan_data_windows(Planning& planning) { return DataWindowPlanner(planning).run(); }

}  // namespace weir::detail
