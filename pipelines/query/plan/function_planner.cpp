// Plans `FROM TABLE(TUMBLE(...))` and its kin.
#include <algorithm>

#include "query/parse/tokens.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

using FunctionKind = WindowFunctionSyntax::Kind;

Time interval(const Syntax& given) {
  if (given.kind != Syntax::Kind::duration)
    given.place.fail("expected a duration, such as INTERVAL '5' SECOND");
  return given.span;
}

Time positive_interval(const Syntax& given) {
  if (interval(given) <= 0) given.place.fail("a size, slide, step or gap must be more than zero");
  return given.span;
}

void split_conjuncts(const Syntax& condition, std::vector<const Syntax*>& conjuncts) {
  if (condition.kind != Syntax::Kind::operation || condition.text != "and")
    return conjuncts.push_back(&condition);
  for (const Syntax& side : condition.args) split_conjuncts(side, conjuncts);
}

class FunctionPlanner {
 public:
  explicit FunctionPlanner(Planning& planning)
      : planning_(planning),
        statement_(planning.statement),
        function_(*statement_.function),
        stage_(planning.stage),
        grouped_(!statement_.group_by.empty()) {}

  void run() {
    check_input();
    const std::vector<const Syntax*> on_bounds = plan_where();
    plan_window();
    planning_.computing = &stage_.preparation.for_select;
    const std::vector<Expression> keys = plan_keys();
    SelectPlanner select(planning_, keys, false);
    for (const Syntax* condition : on_bounds) select.also_having(*condition);
    if (grouped_) {
      if (const Expression* stray = select.read_keys_from_frame()) {
        stray->place.fail(stray->place.brief() + " must be in GROUP BY, or be inside an aggregate");
      }
    } else if (select.has_aggregates()) {
      function_.place.fail("aggregates over a window function need GROUP BY window_start, window_end");
    }
    explain(keys);
    select.finish(false);
  }

 private:
  void check_input() const {
    if (statement_.streams != Streams::insert) {
      statement_.streams_place.fail("a window function has no old stream: its rows are never revised");
    }
    const Syntax& time = function_.time_column;
    const bool system_clock = planning_.input.has_clock && !planning_.input.time_column;
    if (!system_clock && planning_.column_named(time.text, time.place) != planning_.input.time_column) {
      time.place.fail(time.place.brief() + " is not the input's time column");
    }
    if (planning_.input.id_column) unsupported(function_.place, "retractions (--id) in window functions");
  }

  /// Returns the conditions that must wait until the window's bounds are known.
  std::vector<const Syntax*> plan_where() {
    if (!statement_.where) return {};
    std::vector<const Syntax*> conjuncts;
    split_conjuncts(*statement_.where, conjuncts);
    std::vector<const Syntax*> on_bounds;
    std::vector<Expression> tests;
    for (const Syntax* conjunct : conjuncts) {
      bool bounded = false;
      conjunct->walk([&](const Syntax& part) {
        if (is_aggregate_call(part))
          part.place.fail("an aggregate cannot be used in WHERE; test it in HAVING");
        bounded |= bound_named(part, statement_).has_value();
      });
      bounded ? on_bounds.push_back(conjunct)
              : tests.push_back(planning_.condition_over_event(*conjunct, "where"));
    }
    planning_.explain("filter", statement_.where->place.brief());
    if (tests.empty()) return on_bounds;
    stage_.preparation.filter =
        planning_.checker.make(Code::logical_and, Type::boolean, std::move(tests), {});
    stage_.preparation.passes = planning_.add_event_slot(Type::boolean);
    return on_bounds;
  }

  void plan_window() {
    constexpr std::string_view kNames[] = {"tumble", "hop", "cumulate", "session"};
    stage_.window_name = std::string(kNames[static_cast<std::size_t>(function_.kind)]);
    stage_.lateness = planning_.input.lateness;
    const Time size = positive_interval(*function_.size);
    if (function_.kind == FunctionKind::session) {
      if (!grouped_) unsupported(function_.place, "SESSION without GROUP BY");
      stage_.window = SessionPlan{size};
      return;
    }
    Grid grid{function_.step ? positive_interval(*function_.step) : size, size,
              function_.offset ? interval(*function_.offset) : 0, function_.kind == FunctionKind::hop};
    if (grid.fault() != nullptr) function_.size->place.fail(grid.fault());
    if (function_.kind == FunctionKind::tumble && (grid.offset >= size || grid.offset <= -size)) {
      function_.offset->place.fail("TUMBLE's offset must be smaller than its size");
    }
    if (function_.updates_only) {
      const Syntax& flag = *function_.updates_only;
      if (flag.kind != Syntax::Kind::boolean) flag.place.fail("expected true or false");
      grid.updates_only = flag.text == "true";
      if (grid.updates_only && !grouped_) flag.place.fail("emitting on update only needs GROUP BY");
    }
    stage_.window = GridPlan{grid, grouped_};
  }

  std::vector<Expression> plan_keys() {
    std::vector<Syntax> others;
    bool has_start = false;
    bool has_end = false;
    for (const Syntax& key : statement_.group_by) {
      const std::optional<Bound> bound = bound_named(key, statement_);
      has_start |= bound == Bound::start;
      has_end |= bound == Bound::end;
      if (!bound) others.push_back(key);
    }
    std::vector<Expression> keys = planning_.keys_from(others);
    if (grouped_ && !(has_start && has_end))
      statement_.group_by_place.fail("GROUP BY must have both window_start and window_end");
    if (function_.kind == FunctionKind::session) {
      const std::vector<Expression> partition = planning_.keys_from(function_.partition_by);
      if (!std::is_permutation(keys.begin(), keys.end(), partition.begin(), partition.end())) {
        statement_.group_by_place.fail(
            "beside the bounds, GROUP BY must have exactly SESSION's PARTITION BY keys: " +
            listed(partition, "none"));
      }
    }
    stage_.route = stage_.keys = stage_.group_keys = planning_.row_keys(keys);
    return keys;
  }

  void explain(const std::vector<Expression>& keys) const {
    std::string arguments;
    for (const auto* given : {&function_.step, &function_.size, &function_.offset, &function_.updates_only}) {
      if (*given) arguments += (arguments.empty() ? "" : ", ") + (*given)->place.brief();
    }
    planning_.explain("window",
                      stage_.window_name + "(" + arguments + ") on " + function_.time_column.place.brief());
    planning_.explain("key", listed(keys, "none"));
    planning_.explain("rows", grouped_ ? "one for each key and window, when it closes"
                                       : "one for each event and window, at once");
    planning_.explain("store", !grouped_ ? "none"
                               : function_.kind == FunctionKind::hop
                                   ? "fold: keeps totals for each slide, which windows share"
                                   : std::string(describe(StoreKind::fold)));
    planning_.explain("workers",
                      keys.empty() ? "one, because there is no key to split by" : "split by " + listed(keys));
  }

  Planning& planning_;
  const Statement& statement_;
  const WindowFunctionSyntax& function_;
  Stage& stage_;
  bool grouped_;
};

}  // namespace

void plan_window_function(Planning& planning) { FunctionPlanner(planning).run(); }

}  // namespace weir::detail
