#include "query/plan/member_planner.hpp"

#include <algorithm>
#include <limits>

#include "io/bytes/ascii.hpp"
#include "io/time/epoch.hpp"
#include "query/plan/aggregate_planner.hpp"

namespace weir::detail {
namespace {

// In the order of ConditionPlan's slots.
constexpr std::string_view kHeldNames[] = {"current_count", "expired_count", "oldest_timestamp",
                                           "newest_timestamp"};
constexpr std::string_view kOldestEvent = "oldest_event.";
constexpr std::string_view kNewestEvent = "newest_event.";

Slot held_slot(const std::string& name) {
  const auto* found = std::ranges::find(kHeldNames, lowered(name));
  return found == std::end(kHeldNames) ? kNoSlot
                                       : static_cast<Slot>(found - kHeldNames) + ConditionPlan::kCurrentCount;
}

RowOf row_named(const std::string& name) {
  const std::string lower = lowered(name);
  return lower.starts_with(kOldestEvent)   ? RowOf::oldest
         : lower.starts_with(kNewestEvent) ? RowOf::newest
                                           : RowOf::event;
}

class ConditionNames final : public Names {
 public:
  ConditionNames(Planning& planning, AggregatePlanner& aggregates)
      : planning_(planning), aggregates_(aggregates) {}

  Expression column(const Syntax& name) override {
    const std::optional<std::string> column = column_in_condition(name.text);
    if (!column) {
      const Slot slot = held_slot(name.text);
      const bool is_time = slot >= ConditionPlan::kOldestTimestamp;
      reads_timestamps |= is_time;
      return {Code::read, is_time ? Type::timestamp : Type::integer, is_time, RowOf::frame, slot, {},
              name.place};
    }
    const std::size_t found = planning_.column_named({Syntax::Kind::name, *column, name.place},
                                                     {std::begin(kHeldNames), std::end(kHeldNames)});
    Expression read = planning_.read_column(found, name.place);
    read.row = row_named(name.text);
    read.nullable = true;  // After a retraction there may be no such event.
    return read;
  }
  Expression aggregate(const Syntax& call) override { return aggregates_.add(call); }

  bool reads_timestamps = false;

 private:
  Planning& planning_;
  AggregatePlanner& aggregates_;
};

/// Reads a window's arguments, by position.
class Arguments {
 public:
  Arguments(Planning& planning, const DataWindowSyntax& window)
      : planning_(planning), args_(window.args), place_(window.place) {}

  [[nodiscard]] std::size_t size() const noexcept { return args_.size(); }
  [[nodiscard]] bool is_text(std::size_t at) const {
    return at < size() && args_[at].kind == Syntax::Kind::text;
  }

  std::uint64_t length(std::size_t at) {
    const Expression value = planning_.constant(args_[at], "a length");
    if (value.type != Type::integer || args_[at].kind == Syntax::Kind::duration ||
        integer_of(value.detail) < 1) {
      value.place.fail("a length must be a whole number, at least 1");
    }
    return value.detail;
  }

  Time span(std::size_t at) {
    const Syntax& given = args_[at];
    Time span = given.span;
    if (given.kind == Syntax::Kind::integer || given.kind == Syntax::Kind::real) {
      span = scale_decimal(given.text, kSecond).value_or(0);
    } else if (given.kind != Syntax::Kind::duration) {
      given.walk([](const Syntax& part) {
        if (part.kind == Syntax::Kind::duration)
          part.place.fail("a duration cannot be part of a calculation here");
      });
      const Expression seconds =
          planning_.checker.as_real(planning_.constant(given, "a duration"), "a duration");
      span = to_time(std::chrono::duration<double>(real_of(seconds.detail)));
    }
    if (span < 1 || span == kNever) given.place.fail("a duration must be from 1 ns to 292 years");
    return span;
  }

  std::optional<Time> reference(std::size_t at) {
    if (at >= size()) return std::nullopt;
    const Expression value = planning_.constant(args_[at], "a reference point");
    if (value.type == Type::integer && value.detail == 0) return 0;  // The same in any unit.
    return integer_of(planning_.checker.as_timestamp(value).detail);
  }

  BatchFlags flags(std::size_t at) {
    BatchFlags flags;
    if (at >= size()) return flags;
    if (!is_text(at) || at + 1 != size())
      args_[at].place.fail("the flags come last, in one string, such as \"FORCE_UPDATE, START_EAGER\"");
    const std::string words = lowered(args_[at].text);
    for (std::size_t end = 0, begin = 0; (begin = words.find_first_not_of(", ", end)) != std::string::npos;) {
      end = words.find_first_of(", ", begin);
      const std::string word = words.substr(begin, end - begin);
      if (word != "force_update" && word != "start_eager") {
        args_[at].place.fail("unknown flag " + in_quotes(word) +
                             suggest(word, {"FORCE_UPDATE", "START_EAGER"}, "flags"));
      }
      (word == "force_update" ? flags.force_update : flags.start_eager) = true;
    }
    return flags;
  }

  bool truth(std::size_t at) {
    const Expression value = planning_.constant(args_[at], "this");
    if (value.type != Type::boolean) value.place.fail("expected true or false");
    return value.detail != 0;
  }

  RowTime timestamp() {
    Expression value = planning_.timestamp_over_event(args_[0]);
    if (!value.reads(RowOf::event)) value.place.fail("the timestamp must come from the event");
    const bool nullable = value.nullable;
    const Slot slot = planning_.slot_for(std::move(value));
    if (nullable) planning_.stage.preparation.required.push_back(slot);
    return {slot};
  }

  /// The first `count` arguments.
  template <template <class> class Window>
  PlannedMember keyed(std::size_t count) {
    std::vector<Expression> keys =
        planning_.keys_from({args_.begin(), args_.begin() + static_cast<std::ptrdiff_t>(count)});
    return {Window<RowKeys>{{}, planning_.row_keys(keys)}, keys};
  }

  Sort<RowOrder> sort(std::size_t length_at) {
    if (length_at + 1 >= size()) place_.fail("after the length comes what to sort by, such as px desc");
    RowOrder order;
    for (std::size_t at = length_at + 1; at < size(); ++at) {
      Expression term = planning_.over_event(args_[at], "an order");
      if (!term.reads(RowOf::event)) term.place.fail("an order cannot be a constant");
      const Type type = term.type;
      const bool nullable = term.nullable;
      order.terms.push_back({planning_.slot_for(std::move(term)), type, nullable, args_[at].descending});
    }
    return {{}, std::move(order), length(length_at)};
  }

  PlannedMember rank() {
    std::size_t keys = 0;
    while (keys < size() && planning_.over_event(args_[keys], "a key").reads(RowOf::event)) ++keys;
    if (keys == 0 || keys == size()) place_.fail("rank takes keys, then a length, then what to sort by");
    RowKeys unique = std::get<Unique<RowKeys>>(keyed<Unique>(keys).window).keys;
    return {Rank<RowKeys, RowOrder>{sort(keys), std::move(unique)}};
  }

  ConditionPlan condition(PlannedAggregates& aggregates) {
    ConditionPlan condition;
    AggregatePlanner planner(planning_, aggregates, condition.width, NullsKept::by_first_and_last);
    ConditionNames names(planning_, planner);
    condition.test = planning_.checker.condition(args_[0], names);
    condition.reads_timestamps = names.reads_timestamps;
    return condition;
  }

 private:
  Planning& planning_;
  const std::vector<Syntax>& args_;
  Excerpt place_;
};

enum Traits : std::uint8_t { kClock = 1, kTimestamp = 2, kCounts = 4 };

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

struct WindowKind {
  std::string_view name;
  std::string_view usage;
  std::size_t fewest;
  std::size_t most;
  unsigned traits;
  PlannedMember (*make)(Arguments&);
};

template <class Window>
Window conditional(Arguments& args) {
  Window window;
  window.condition = args.condition(window.aggregates);
  return window;
}

using Made = PlannedMember;

// clang-format off
constexpr WindowKind kWindows[] = {
    {"length", "length(100)", 1, 1, kCounts, [](Arguments& a) { return Made{Length{{}, a.length(0)}}; }},
    {"length_batch", "length_batch(100)", 1, 1, kCounts, [](Arguments& a) { return Made{LengthBatch{{}, a.length(0)}}; }},
    {"time", "time(5 sec)", 1, 1, kClock, [](Arguments& a) { return Made{TimeWindow{{}, a.span(0)}}; }},
    {"time_batch", "time_batch(5 sec [, reference] [, flags])", 1, 3, kClock, [](Arguments& a) {
       const bool no_reference = a.size() < 3 && a.is_text(1);
       return Made{TimeBatch{{{}, a.span(0), a.flags(no_reference ? 1 : 2)}, no_reference ? std::nullopt : a.reference(1)}};
     }},
    {"time_length_batch", "time_length_batch(5 sec, 100 [, flags])", 2, 3, kClock | kCounts,
     [](Arguments& a) { return Made{TimeLengthBatch{{{}, a.span(0), a.flags(2)}, a.length(1)}}; }},
    {"time_accum", "time_accum(5 sec)", 1, 1, kClock, [](Arguments& a) { return Made{TimeAccum{{}, a.span(0)}}; }},
    {"ext_timed", "ext_timed(ts, 5 sec)", 2, 2, kTimestamp,
     [](Arguments& a) { return Made{ExtTimed<RowTime>{{}, a.timestamp(), a.span(1)}}; }},
    {"ext_timed_batch", "ext_timed_batch(ts, 5 sec [, reference])", 2, 3, kTimestamp,
     [](Arguments& a) { return Made{ExtTimedBatch<RowTime>{{}, a.timestamp(), a.span(1), a.reference(2)}}; }},
    {"keepall", "keepall", 0, 0, 0, [](Arguments&) { return Made{KeepAll{}}; }},
    {"firstevent", "firstevent", 0, 0, kCounts, [](Arguments&) { return Made{FirstLength{{}, 1}}; }},
    {"firstlength", "firstlength(100)", 1, 1, kCounts, [](Arguments& a) { return Made{FirstLength{{}, a.length(0)}}; }},
    {"firsttime", "firsttime(5 sec)", 1, 1, kClock, [](Arguments& a) { return Made{FirstTime{{}, a.span(0)}}; }},
    {"firstunique", "firstunique(key, ...)", 1, kUnlimited, 0, [](Arguments& a) { return a.keyed<FirstUnique>(a.size()); }},
    {"lastevent", "lastevent", 0, 0, kCounts, [](Arguments&) { return Made{Length{{}, 1}}; }},
    {"unique", "unique(key, ...)", 1, kUnlimited, 0, [](Arguments& a) { return a.keyed<Unique>(a.size()); }},
    {"sort", "sort(10, px desc, ...)", 2, kUnlimited, kCounts, [](Arguments& a) { return Made{a.sort(0)}; }},
    {"rank", "rank(key, ..., 10, px desc, ...)", 3, kUnlimited, kCounts, [](Arguments& a) { return a.rank(); }},
    {"time_order", "time_order(ts, 5 sec)", 2, 2, kClock | kTimestamp,
     [](Arguments& a) { return Made{TimeOrder<RowTime>{{}, a.timestamp(), a.span(1), true}}; }},
    {"timetolive", "timetolive(expiry)", 1, 1, kClock | kTimestamp,
     [](Arguments& a) { return Made{TimeOrder<RowTime>{{}, a.timestamp(), 0, false}}; }},
    {"expr", "expr(condition)", 1, 1, kCounts,
     [](Arguments& a) { return Made{conditional<PlannedExpr>(a)}; }},
    {"expr_batch", "expr_batch(condition [, true or false])", 1, 2, kCounts, [](Arguments& a) {
       auto window = conditional<PlannedExprBatch>(a);
       window.includes_trigger = a.size() == 1 || a.truth(1);
       return Made{std::move(window)};
     }},
};
// clang-format on

const WindowKind& kind_of(const DataWindowSyntax& syntax) {
  const auto* kind = std::ranges::find(kWindows, syntax.name, &WindowKind::name);
  if (kind == std::end(kWindows)) {
    std::vector<std::string> names{"groupwin"};
    for (const WindowKind& other : kWindows) names.emplace_back(other.name);
    syntax.name_place.fail("unknown window " + in_quotes(syntax.name) +
                           suggest(syntax.name, names, "windows"));
  }
  if (syntax.args.size() < kind->fewest || syntax.args.size() > kind->most) {
    syntax.place.fail("wrong number of arguments; write #" + std::string(kind->usage));
  }
  return *kind;
}

}  // namespace

std::optional<std::string> column_in_condition(const std::string& name) {
  if (held_slot(name) != kNoSlot) return std::nullopt;
  return row_named(name) == RowOf::event ? name : name.substr(kOldestEvent.size());
}

bool takes_timestamp(const DataWindowSyntax& syntax) { return (kind_of(syntax).traits & kTimestamp) != 0; }

bool needs_clock(const DataWindowSyntax& syntax) {
  bool needs = (kind_of(syntax).traits & kClock) != 0;
  if (syntax.name.starts_with("expr")) {
    syntax.args[0].walk([&](const Syntax& part) {
      needs |= part.kind == Syntax::Kind::name && held_slot(part.text) >= ConditionPlan::kOldestTimestamp;
    });
  }
  return needs;
}

PlannedMember plan_member(Planning& planning, const DataWindowSyntax& syntax) {
  const WindowKind& kind = kind_of(syntax);
  if (needs_clock(syntax)) planning.require_clock(syntax.place);
  Arguments arguments(planning, syntax);
  PlannedMember member = kind.make(arguments);
  member.counts_events = (kind.traits & kCounts) != 0;
  return member;
}

}  // namespace weir::detail
