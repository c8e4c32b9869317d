// Plans `FROM TABLE(TUMBLE(...))` and its kin, and GROUP BY a bucket.
#include <fmt/format.h>

#include <algorithm>

#include "query/check/buckets.hpp"
#include "query/parse/tokens.hpp"
#include "query/plan/planners.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

using FunctionKind = WindowFunctionSyntax::Kind;

const Syntax& interval(const Syntax& given) {
  if (given.kind != Syntax::Kind::duration && given.kind != Syntax::Kind::months)
    given.place.fail("expected a duration, such as INTERVAL '5' SECOND");
  return given;
}

const Syntax& positive_interval(const Syntax& given) {
  if (interval(given).span <= 0) given.place.fail("a size, slide, step or gap must be more than zero");
  return given;
}

Grid grid_of(const WindowFunctionSyntax& function) {
  const Interval size = length_given(positive_interval(*function.size));
  const Interval step = function.step ? length_given(positive_interval(*function.step)) : size;
  const Interval offset = function.offset ? offset_given(interval(*function.offset), size) : Interval{};
  Grid grid{step.span, size.span, offset.span, function.kind == FunctionKind::hop};
  const bool by_calendar = function.zone || step.months != 0 || size.months != 0;
  if (const char* fault = by_calendar ? Calendar::fault(step, size, grid.hops) : grid.fault())
    function.size->place.fail(fault);
  const auto at_least = [](Interval length) { return std::abs(length.months * 28 * kDay + length.span); };
  if (function.kind == FunctionKind::tumble && at_least(offset) >= at_least(size))
    function.offset->place.fail("TUMBLE's offset must be smaller than its size");
  if (!by_calendar) return grid;
  grid.calendar = std::make_shared<const Calendar>(zone_given(function.zone ? &*function.zone : nullptr),
                                                   step, size, offset, grid.hops);
  grid.step = grid.calendar->longest_slice();
  grid.size = grid.calendar->longest_window();
  grid.offset = 0;
  return grid;
}

class TimeWindowPlanner {
 public:
  explicit TimeWindowPlanner(Planning& planning)
      : planning_(planning),
        statement_(planning.statement),
        function_(statement_.function ? &*statement_.function : nullptr),
        bucket_(function_ != nullptr ? nullptr : bucket_among(statement_.group_by, planning.from)),
        stage_(planning.stage),
        place_(function_ != nullptr ? function_->place : bucket_->place),
        grouped_(!statement_.group_by.empty()) {}

  Relation run() {
    if (statement_.streams != Streams::insert)
      statement_.streams_place.fail("a window function has no old stream: its rows are never revised");
    if (planning_.input.id_column) unsupported(place_, "retractions (--id) in window functions");
    function_ != nullptr ? plan_descriptor() : plan_bucket();
    const std::vector<const Syntax*> on_bounds = plan_where();
    if (function_ != nullptr) plan_function();
    plan_fill_and_emit();
    const std::vector<Expression> keys = plan_keys();
    SelectPlanner select(planning_, keys, NullsKept::by_none);
    for (const Syntax* condition : on_bounds) select.also_having(*condition);
    if (bucket_ != nullptr) select.read_as_window_start(planning_.over_event(*bucket_, "a key"));
    if (grouped_) {
      if (const Expression* stray = select.read_keys_from_frame()) {
        stray->place.fail(stray->place.brief() + " must be in GROUP BY, or be inside an aggregate");
      }
    } else if (select.has_aggregates()) {
      place_.fail("aggregates over a window function need GROUP BY window_start, window_end");
    }
    explain(keys);
    Relation rows = select.finish(false, [this](const Syntax& item) { return time_of(item); });
    planning_.close();
    if (!grouped_)
      rows.carried = planning_.draft.passed_on(planning_.stage_number.value(), planning_.from.carried);
    rows.is_sparse |= grouped_;
    if (statement_.emit && statement_.emit->early) rows.revises = statement_.emit->place;
    return rows;
  }

 private:
  [[nodiscard]] bool is(FunctionKind kind) const { return function_ != nullptr && function_->kind == kind; }

  void go_by(const Syntax& time, const std::string& user) {
    time_ = planning_.require_time(time, user);
    stage_.trail = time_.trail;
    stage_.time = planning_.slot_for(planning_.timestamp_over_event(time));
  }

  void plan_descriptor() {
    const Syntax& time = function_->time_column;
    const QueryInput& input = planning_.input;
    const bool system_clock = input.has_clock && !input.time_column;
    if (function_->time_of_day && !input.joins_dates_and_times)
      function_->time_of_day->place.fail(
          "a time in two columns can be read only from text; give this input one");
    if (!planning_.from.is_input) return go_by(time, "DESCRIPTOR");
    if (!system_clock && planning_.column_named(time) != input.time_column)
      time.place.fail(time.place.brief() + " is not the input's time column");
    time_ = {Trail(input.lateness), true};
    stage_.trail = time_.trail;
    stage_.time = planning_.draft.compiled.input.time;
  }

  void plan_bucket() {
    const TimeFacts buckets = planning_.require_time(*bucket_, "a bucket in GROUP BY");
    go_by(is_bucket_call(*bucket_) ? bucket_of(*bucket_).time : *bucket_, "a bucket");
    stage_.window_name = "bucket";
    stage_.window = GridPlan{
        {.step = buckets.step, .size = buckets.step, .offset = buckets.phase, .calendar = buckets.calendar}};
  }

  /// Returns the conditions that must wait until the window's bounds are known.
  std::vector<const Syntax*> plan_where() {
    std::vector<const Syntax*> conjuncts;
    if (statement_.where) split_conjuncts(*statement_.where, conjuncts);
    std::vector<const Syntax*> on_bounds;
    std::vector<const Syntax*> on_events;
    for (const Syntax* conjunct : conjuncts) {
      bool bounded = false;
      conjunct->walk([&](const Syntax& part) {
        if (is_aggregate_call(part))
          part.place.fail("an aggregate cannot be used in WHERE; test it in HAVING");
        bounded |= bound_named(part, statement_).has_value();
      });
      (bounded ? on_bounds : on_events).push_back(conjunct);
    }
    planning_.filter_by(on_events);
    for (const Syntax* condition : on_bounds)
      planning_.explain("where", condition->place.brief() + ", on each row");
    return on_bounds;
  }

  void plan_function() {
    constexpr std::string_view kNames[] = {"tumble", "hop", "cumulate", "session"};
    stage_.window_name = std::string(kNames[static_cast<std::size_t>(function_->kind)]);
    bounds_family_ = planning_.draft.add_family();
    if (is(FunctionKind::session)) {
      if (!grouped_) unsupported(place_, "SESSION without GROUP BY");
      stage_.window = SessionPlan{span_given(positive_interval(*function_->size))};
      return;
    }
    Grid grid = grid_of(*function_);
    if (function_->updates_only) {
      const Syntax& flag = *function_->updates_only;
      if (flag.kind != Syntax::Kind::boolean) flag.place.fail("expected true or false");
      grid.updates_only = flag.text == "true";
      if (grid.updates_only && !grouped_) flag.place.fail("emitting on update only needs GROUP BY");
    }
    stage_.window = GridPlan{grid, grouped_};
  }

  void plan_fill_and_emit() {
    const bool early = statement_.emit && statement_.emit->early;
    if (!statement_.fill && !early) return;
    const Excerpt& place = early ? statement_.emit->place : statement_.fill->place;
    auto* plan = std::get_if<GridPlan>(&stage_.window);
    if (plan == nullptr || !grouped_ || plan->grid.updates_only)
      place.fail(
          place.brief() +
          " needs GROUP BY a bucket, or the windows of TUMBLE, HOP or a CUMULATE that gives every step");
    if (statement_.fill && early) unsupported(place, "EMIT EARLY with FILL");
    const std::optional<Syntax>& span = early ? statement_.emit->period : statement_.fill->span;
    const Interval length = !span                           ? Interval{0, early ? 0 : kNever}
                            : !early && plan->grid.calendar ? length_given(*span)
                                                            : Interval{0, span_given(*span)};
    const Time amount = length.months + length.span;
    if (span && amount <= 0) span->place.fail("this duration must be more than zero");
    if (early) {
      plan->early_period = amount;
    } else {
      plan->grid.fill_for = amount;
      plan->grid.fills_months = length.months != 0;
    }
  }

  /// Why a window's start does not fix its end, or null if it does.
  [[nodiscard]] const char* starts_are_shared() const {
    if (is(FunctionKind::cumulate)) return "the steps of CUMULATE share their start";
    const auto* plan = std::get_if<GridPlan>(&stage_.window);
    const bool may_repeat =
        plan != nullptr && plan->grid.calendar && plan->grid.calendar->may_repeat_starts();
    return may_repeat ? "two of these windows can share their start when the clocks change" : nullptr;
  }

  std::vector<Expression> plan_keys() {
    std::vector<Syntax> others;
    bool fixes_window = bucket_ != nullptr;
    for (const Syntax& key : statement_.group_by) {
      const std::optional<Bound> bound = bound_named(key, statement_);
      fixes_window |= bound && (bound != Bound::start || starts_are_shared() == nullptr);
      if (!bound) others.push_back(key);
    }
    std::vector<Expression> keys = planning_.keys_from(others);
    if (bucket_ != nullptr) std::erase(keys, planning_.over_event(*bucket_, "a key"));
    if (grouped_ && !fixes_window) {
      statement_.group_by_place.fail(starts_are_shared() != nullptr
                                         ? std::string("GROUP BY must have window_end, since ") +
                                               starts_are_shared()
                                         : "GROUP BY must have window_start or window_end");
    }
    if (is(FunctionKind::session)) {
      const std::vector<Expression> partition = planning_.keys_from(function_->partition_by);
      if (!std::is_permutation(keys.begin(), keys.end(), partition.begin(), partition.end())) {
        statement_.group_by_place.fail(
            "beside the bounds, GROUP BY must have exactly SESSION's PARTITION BY keys: " +
            listed(partition, "none"));
      }
    }
    stage_.route = stage_.keys = stage_.group_keys = planning_.row_keys(keys);
    return keys;
  }

  [[nodiscard]] std::optional<TimeFacts> time_of_bound(Bound bound) const {
    if (bound == Bound::time) return time_of_bound(Bound::end)->shifted(-kWindowTimeBeforeEnd);
    TimeFacts facts{
        .may_be_late = !grouped_ && time_.may_be_late, .family = bounds_family_, .is_bound = true};
    if (is(FunctionKind::session)) {
      facts.trail = Trail(time_.trail.most_lag());
      return bound == Bound::end ? std::optional(facts) : std::nullopt;
    }
    const Grid& grid = std::get<GridPlan>(stage_.window).grid;
    if (grid.calendar) return on_calendar(std::move(facts), bound, grid);
    facts.phase = grid.offset;
    facts.step = bound == Bound::start && !grid.hops ? grid.size : grid.step;
    facts.trail =
        time_.trail.shifted(bound == Bound::start ? grid.size - 1 : -1).aligned(facts.step, facts.phase);
    if (bound == Bound::end) {
      facts.least = grid.hops ? grid.size : grid.step;
      facts.most = grid.size;
    }
    return facts;
  }

  [[nodiscard]] TimeFacts on_calendar(TimeFacts end, Bound bound, const Grid& grid) const {
    end.calendar = std::make_shared<const Calendar>(grid.calendar->ends());
    end.step = grid.step;
    end.trail = time_.trail.shifted(-1).aligned(end.calendar);
    if (bound == Bound::end) return end;
    // A window starts with the bucket that holds its last moment, unless it hops.
    TimeFacts start = end.shifted(-1).in_buckets(std::make_shared<const Calendar>(grid.calendar->starts()));
    start.trail = time_.trail.through(grid.calendar);
    start.least = -grid.size;
    if (grid.hops) start.never_after = nullptr;
    return start;
  }

  [[nodiscard]] std::optional<TimeFacts> time_of(const Syntax& item) const {
    if (bucket_ != nullptr) {
      const TimeFacts buckets = planning_.from.time_of(*bucket_).value();
      const std::optional<TimeFacts> facts = planning_.from.time_of(item);
      return facts ? facts->after(buckets, buckets.trail) : std::nullopt;
    }
    return time_facts(item, [this](const Syntax& name) {
      if (const auto bound = bound_named(name, statement_)) return time_of_bound(*bound);
      return grouped_ ? std::nullopt : planning_.from.time_of(name);
    });
  }

  [[nodiscard]] std::string window_text() const {
    if (bucket_ != nullptr) return "one for each " + bucket_->place.brief();
    std::vector<std::string> arguments;
    for (const auto* given : {&function_->step, &function_->size, &function_->offset,
                              &function_->updates_only, &function_->zone}) {
      if (*given) arguments.push_back((*given)->place.brief());
    }
    return fmt::format("{}({}) on {}", stage_.window_name, fmt::join(arguments, ", "),
                       function_->time_column.place.brief());
  }

  void explain(const std::vector<Expression>& keys) const {
    const bool early = statement_.emit && statement_.emit->early;
    planning_.explain("window", window_text());
    planning_.explain("key", listed(keys, "none"));
    planning_.explain("rows", !grouped_ ? "one for each event and window, at once"
                                        : std::string("one for each key and window, when it closes") +
                                              (early             ? ", and early ones before that"
                                               : statement_.fill ? ", even if it is empty"
                                                                 : ""));
    planning_.explain("store", !grouped_ ? "none"
                               : is(FunctionKind::hop) && !early
                                   ? "fold: keeps totals for each slide, which windows share"
                                   : std::string(describe(StoreKind::fold)));
    planning_.explain_split(keys);
  }

  Planning& planning_;
  const Statement& statement_;
  const WindowFunctionSyntax* function_;
  const Syntax* bucket_;  // The key that makes the window, if no function does.
  Stage& stage_;
  Excerpt place_;
  bool grouped_;
  TimeFacts time_;
  std::size_t bounds_family_ = 0;
};

}  // namespace

const Syntax* bucket_among(const std::vector<Syntax>& keys, const Relation& from) {
  const Syntax* finest = nullptr;
  std::optional<TimeFacts> best;
  for (const Syntax& key : keys) {
    const std::optional<TimeFacts> facts = from.time_of(key);
    if (!facts || !facts->is_bound) continue;
    // In a calendar, a window's end says when its start is complete more nearly than the other way round.
    const bool is_its_end = best && facts->calendar && best->calendar && facts->family == best->family &&
                            facts->step == best->step && facts->least > best->least;
    if (best && best->step <= facts->step && !is_its_end) continue;
    finest = &key;
    best = facts;
  }
  if (finest != nullptr) return finest;
  const auto call = std::ranges::find_if(keys, is_bucket_call);
  return call == keys.end() ? nullptr : &*call;
}

Relation plan_time_window(Planning& planning) { return TimeWindowPlanner(planning).run(); }

}  // namespace weir::detail
