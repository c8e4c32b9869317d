// Plans one join: which kind it is, what each side brings, and what comes out.
#include <algorithm>
#include <array>

#include "io/bytes/ascii.hpp"
#include "query/plan/expansion.hpp"
#include "query/plan/join_condition.hpp"
#include "query/plan/planners.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kMostJoinKeys = 32;
constexpr std::size_t kMostJoinedPaths = 256;

class JoinPlanner final : private Names {
 public:
  JoinPlanner(Draft& draft, const Statement& select, const JoinSyntax& join, const Relation& left,
              const Relation& right)
      : draft_(draft),
        select_(select),
        join_(join),
        checker_({!select.unidirectional, draft.dialect.time_unit, draft.dialect.fractional_times},
                 draft.program.constants),
        sides_{left, right},
        condition_(left, right, checker_) {}

  Relation run(const std::string& name) {
    if (sides_[0].is_lookup)
      join_.place.fail("a lookup has no events of its own, so it must follow JOIN; swap the sides");
    check_labels();
    read_condition();
    sides_[1].is_lookup      ? choose_lookup()
    : select_.unidirectional ? choose_latest()
    : join_.as_of            ? choose_as_of()
                             : choose_interval();
    filter_side(false, name + ".left");
    if (plan_.gives_all_pairs && !join_.keeps_unmatched) filter_side(true, name + ".right");

    Relation heavier = sides_[0];
    heavier.is_sparse = heavier.is_sparse && (sides_[1].is_sparse || sides_[1].is_lookup);
    number_ = draft_.add_stage(name, heavier, join_.place);
    plan_sides();
    plan_rest();
    explain();
    stage().window = plan_;
    return output();
  }

 private:
  Stage& stage() { return draft_.program.stages[number_]; }

  void check_labels() const {
    const std::string& label = join_.right.label();
    const auto has_label = [&](const Field& field) { return same_but_for_case(field.table, label); };
    if (!label.empty() && std::ranges::any_of(sides_[0].fields, has_label))
      join_.right.stream_place.fail("two sides of the join are named " + in_quotes(label) +
                                    "; rename one with AS");
  }

  void read_condition() {
    std::vector<const Syntax*> conjuncts;
    const std::optional<Syntax>& given = join_.by_comma ? select_.where : join_.on;
    if (given) split_conjuncts(*given, conjuncts);
    for (const Syntax* conjunct : conjuncts) condition_.add(*conjunct, !join_.by_comma);
    for (const Syntax& name : join_.shared)
      condition_.add_shared(name, join_.as_of && &name == &join_.shared.back() ? ">=" : "=");
    plan_.rules.keeps_unmatched = join_.keeps_unmatched;
  }

  void take_all_keys() {
    keys_ = condition_.take_keys([](const SidePair& /*key*/) { return true; });
  }

  void choose_lookup() {
    if (join_.as_of || !join_.right.windows.empty())
      join_.place.fail("a lookup has no time and no window; write a plain JOIN, or give it with --input");
    plan_.gives_all_pairs = true;
    plan_.rules.by_time = false;
    take_all_keys();
    kind_ = "lookup";
  }

  void choose_latest() {
    const std::vector<DataWindowSyntax>& windows = join_.right.windows;
    const bool is_unique = windows.size() == 1 && windows[0].name == "unique" && !windows[0].args.empty();
    if (join_.as_of ||
        (!is_unique && (windows.size() != 1 || windows[0].name != "lastevent" || !windows[0].args.empty())))
      join_.place.fail(
          "a unidirectional stream joins one that has #unique(keys) or #lastevent, and no other window");
    for (const Syntax& unique : windows[0].args) {
      Statement spelled;
      spelled.items.push_back({unique, "key"});
      const Syntax wanted = expanded(spelled, sides_[1], true).items[0].value;
      bool found = false;
      const auto equal = condition_.take_keys(
          [&](const SidePair& key) { return !found && (found = same_syntax(key.right, wanted)); });
      if (!found)
        unique.place.fail(
            "the join must equate this key with a value of the other stream, as in `where a.sym = b.sym`");
      keys_.push_back(equal.front());
    }
    plan_.rules.by_time = false;
    kind_ = "latest";
  }

  void choose_as_of() {
    bounds_ = condition_.take_bounds([](const TimeBounds& /*bounds*/) { return true; }, false);
    take_all_keys();
    if (!bounds_)
      refuse_without_times("ASOF JOIN needs a comparison of the two sides' times, such as a.ts >= b.ts");
    if (bounds_->least && bounds_->most)
      bounds_->spelled.back().place.fail(
          "ASOF JOIN takes one comparison of times; test how old the right row is in WHERE");
    if (!bounds_->most) {
      bounds_->spelled.back().place.fail(
          "ASOF JOIN looks back, as in a.ts >= b.ts, since the next row might never come; to look ahead, "
          "write a.ts + INTERVAL '1' SECOND >= b.ts, or a JOIN with BETWEEN");
    }
    kind_ = "as-of";
  }

  void choose_interval() {
    bounds_ =
        condition_.take_bounds([](const TimeBounds& bounds) { return bounds.least && bounds.most; }, true);
    take_all_keys();
    if (!bounds_) {
      refuse_without_times(
          "this join would keep both streams whole, since it has no bound on time; add b.ts BETWEEN a.ts - "
          "INTERVAL '1' SECOND AND a.ts, write ASOF JOIN for the latest row, or give a table with --lookup");
    }
    plan_.gives_all_pairs = true;
    kind_ = "interval";
  }

  [[noreturn]] void refuse_without_times(const std::string& cause) const {
    for (const Relation& side : sides_) {
      if (std::ranges::any_of(side.fields, [](const Field& field) { return field.time.has_value(); }))
        continue;
      join_.place.fail(
          cause + ". If the condition has times already, those of the " +
          (&side == sides_.data() ? "left" : "right") +
          " side are not known as such: name the column with --time, and select it in each stage");
    }
    join_.place.fail(cause);
  }

  // What WHERE would reject of one side need not be kept or paired.
  void filter_side(bool right, const std::string& name) {
    std::vector<const Syntax*> conjuncts;
    if (select_.where) split_conjuncts(*select_.where, conjuncts);
    Statement filter;
    for (const Syntax* conjunct : conjuncts) {
      if (auto own = condition_.on_one_side(*conjunct, right)) filter.filters.push_back(std::move(*own));
    }
    Relation& side = sides_[right ? 1 : 0];
    if (!filter.filters.empty())
      side.gate = plan_map(draft_, filter, side, !select_.unidirectional, name).gate;
  }

  void plan_sides() {
    if (keys_.size() > kMostJoinKeys)
      join_.place.fail("a join may have at most " + std::to_string(kMostJoinKeys) + " keys");
    const Statement none;
    Planning left(draft_, none, sides_[0], !select_.unidirectional);
    Planning right(draft_, none, sides_[1], !select_.unidirectional);
    std::array<Reader, 2> readers{
        {{Reader::Kind::left, number_, sides_[0].gate}, {Reader::Kind::right, number_, sides_[1].gate}}};
    Stage& plan = stage();
    plan.window_name = kind_ + " join";
    plan.clock = JoinPlan::kClock;
    plan.clock_is_given = true;
    plan.events.width = JoinPlan::kFirstKey;
    for (const SidePair& key : keys_) {
      Expression of_left = left.over_event(key.left, "a join");
      Expression of_right = right.over_event(key.right, "a join");
      const Type type = checker_.unify({&of_left, &of_right});
      const Slot slot = add_slot(plan.events.width);
      readers[0].copies.push_back({left.key_slot(of_left), slot});
      readers[1].copies.push_back({right.key_slot(of_right), slot});
      note_use(plan.events, slot, type);
      plan.keys.add(slot, type);
      key_list_.push_back(of_left);
    }
    plan.route = plan.keys;
    if (bounds_) {
      plan_.rules.least = bounds_->least.value_or(0);
      plan_.rules.most = bounds_->most.value();
      plan_.rules.left = plan_time(left, bounds_->times.left, readers[0]);
      plan.trail = plan_.rules.right = plan_time(right, bounds_->times.right, readers[1]);
    }
    // The right side reads first, so that an event which is on both sides meets itself.
    for (const std::size_t side : {1, 0}) {
      (side == 0 ? left : right).close();
      std::vector<Reader>& all = draft_.program.buses[sides_[side].bus].readers;
      readers_[side] = all.size();
      all.push_back(readers[side]);
    }
  }

  static Trail plan_time(Planning& side, const Syntax& time, Reader& reader) {
    reader.copies.push_back({side.slot_for(side.timestamp_over_event(time)), JoinPlan::kTime});
    reader.guard = side.guard_for(time);
    if (reader.guard) reader.late_row = Draft::late_row(side.from);
    return side.require_time(time, "a join").trail;
  }

  /// The place in the join's own event to which a side copies a field.
  LazySlot in_event(std::size_t side, const Field& field) {
    return LazySlot([&plan = stage(), &readers = draft_.program.buses[sides_[side].bus].readers,
                     reader = readers_[side], field] {
      const Slot from = field.slot();
      std::vector<SlotCopy>& copies = readers[reader].copies;
      auto copy = std::ranges::find(copies, from, &SlotCopy::from);
      const Slot to = copy != copies.end()
                          ? copy->to
                          : copies.emplace_back(SlotCopy{from, add_slot(plan.events.width)}).to;
      note_use(plan.events, to, field.column.type);
      return to;
    });
  }

  Expression column(const Syntax& name) override {
    const std::size_t place = name.column.value();
    const bool right = place >= sides_[0].fields.size();
    const Field& field = condition_.both().fields[place];
    return {Code::read,
            field.column.type,
            field.column.nullable,
            right ? RowOf::oldest : RowOf::event,
            in_event(right ? 1 : 0, field)(),
            {},
            name.place};
  }
  Expression aggregate(const Syntax& call) override {
    call.place.fail("an aggregate cannot be used in a join's condition");
  }

  void plan_rest() {
    if (join_.by_comma || condition_.rest().empty()) return;  // WHERE tests it after the join.
    if (!plan_.gives_all_pairs) {
      condition_.rest().front().place.fail(
          "this join takes only equal keys" + std::string(bounds_ ? " and one comparison of times" : "") +
          "; test the rest in WHERE, or filter the right side in a subquery");
    }
    std::vector<Expression> tests;
    for (const Syntax& conjunct : condition_.rest()) tests.push_back(checker_.condition(conjunct, *this));
    draft_.explain("on", listed(tests));
    plan_.condition = checker_.make(Code::logical_and, Type::boolean, std::move(tests), join_.place);
  }

  [[nodiscard]] std::optional<TimeFacts> time_after(const std::optional<TimeFacts>& facts) const {
    if (!facts || !bounds_) return facts;
    const Trail out = plan_.rules.left.and_also(plan_.rules.right.shifted(plan_.rules.most));
    if (out.paths() > kMostJoinedPaths) return std::nullopt;
    return facts->after(sides_[0].time_of(bounds_->times.left).value(), out);
  }

  Relation output() {
    Relation rows = draft_.rows_of(number_);
    for (const Field& field : condition_.both().fields) {
      const bool right = rows.fields.size() >= sides_[0].fields.size();
      Field& given = rows.fields.emplace_back(draft_.passed_on(number_, field, in_event(right ? 1 : 0, field),
                                                               right ? RowOf::oldest : RowOf::event));
      given.time = right ? std::nullopt : time_after(field.time);
      given.column.nullable |= right && join_.keeps_unmatched;
    }
    if (bounds_) return rows;
    for (const Carried& one : sides_[0].carried)
      rows.carried.push_back({draft_.passed_on(number_, one.field, in_event(0, one.field)), one.in_input});
    return rows;
  }

  void explain() {
    draft_.explain("join", kind_ + (join_.keeps_unmatched ? ", left" : "") + ", with " +
                               (join_.right.label().empty() ? "a subquery" : join_.right.label()) +
                               (bounds_ ? ", by " + bounds_->times.left.place.brief() + " and " +
                                              bounds_->times.right.place.brief()
                                        : ""));
    draft_.explain("key", listed(key_list_, "none"));
    draft_.explain("rows",
                   !plan_.gives_all_pairs ? bounds_ ? "one for each left row, when no right row can change it"
                                                    : "one for each left row, at once"
                   : bounds_ && join_.keeps_unmatched
                       ? "one for each pair, at once; and for a left row with none, when its span has passed"
                       : "one for each pair, at once");
    draft_.explain(
        "store", !plan_.gives_all_pairs
                     ? bounds_ ? "keeps each key's right rows, back to the latest that can still be asked for"
                               : "keeps each key's latest right row"
                 : bounds_ ? "keeps each row until its span has passed"
                           : "keeps the lookup");
    draft_.explain("workers", keys_.empty() ? "one, because there is no key to split by"
                                            : "split by " + listed(key_list_));
  }

  Draft& draft_;
  const Statement& select_;
  const JoinSyntax& join_;
  ExpressionChecker checker_;
  std::array<Relation, 2> sides_;  // Left, then right, like the next.
  std::array<std::size_t, 2> readers_{};
  JoinCondition condition_;
  JoinPlan plan_;
  std::string kind_;
  std::vector<SidePair> keys_;
  std::vector<Expression> key_list_;
  std::optional<TimeBounds> bounds_;
  std::size_t number_ = 0;
};

}  // namespace

Relation plan_join(Draft& draft, const Statement& statement, const JoinSyntax& join, const Relation& left,
                   const Relation& right, const std::string& name) {
  return JoinPlanner(draft, statement, join, left, right).run(name);
}

}  // namespace weir::detail
