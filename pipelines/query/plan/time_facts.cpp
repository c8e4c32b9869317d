#include "query/plan/time_facts.hpp"

#include "query/check/buckets.hpp"

namespace weir::detail {

namespace {

/// By how much `other` is ahead, if that is the same in every row.
std::optional<Time> fixed_distance(const TimeFacts& one, const TimeFacts& other) {
  const Int128 apart = Int128{other.least} - one.least;
  const bool is_fixed = Int128{other.most} - one.most == apart && one.lines_up_with(other, apart);
  return is_fixed ? std::optional(saturate(apart)) : std::nullopt;
}

}  // namespace

TimeFacts TimeFacts::shifted(Time by) const {
  TimeFacts moved = *this;
  moved.trail = trail.shifted(-by);
  moved.least = plus(least, by);
  moved.most = plus(most, by);
  moved.phase = calendar ? plus(phase, by) : static_cast<Time>((Int128{phase} + by) % step);
  if (never_after) moved.never_after = std::make_shared<const TimeFacts>(never_after->shifted(by));
  return moved;
}

TimeFacts TimeFacts::in_buckets(Time width, Time origin) const {
  TimeFacts made_of = *this;
  made_of.never_after = nullptr;
  return {trail.shifted(width - 1).aligned(width, origin),
          may_be_late,
          family,
          plus(least, 1 - width),
          most,
          true,
          width,
          origin,
          nullptr,
          std::make_shared<const TimeFacts>(std::move(made_of))};
}

TimeFacts TimeFacts::in_buckets(const std::shared_ptr<const Calendar>& buckets) const {
  TimeFacts facts = in_buckets(buckets->longest_slice(), 0);
  facts.trail = trail.through(buckets);
  facts.calendar = buckets;
  facts.never_after = std::make_shared<const TimeFacts>(*this);
  return facts;
}

bool TimeFacts::lines_up_with(const TimeFacts& other, Int128 shift) const {
  const Int128 apart = phase + shift - other.phase;
  return step == other.step && same_calendar(calendar, other.calendar) &&
         (calendar ? apart : apart % step) == 0;
}

bool TimeFacts::is_bucket_of(const TimeFacts& time) const {
  return family == time.family && never_after && fixed_distance(time, *never_after);
}

Trail TimeFacts::aligned(const Trail& given) const {
  return calendar ? given.shifted(phase).aligned(calendar).shifted(-phase) : given.aligned(step, phase);
}

std::optional<TimeFacts> TimeFacts::after(const TimeFacts& awaited, const Trail& out) const {
  if (family != awaited.family) return std::nullopt;
  TimeFacts later = *this;
  later.may_be_late = false;
  if (const auto apart = fixed_distance(*this, awaited)) {
    later.trail = aligned(out.shifted(*apart));
    return later;
  }
  const auto within = awaited.never_after ? fixed_distance(*this, *awaited.never_after) : std::nullopt;
  const Trail by_distance = out.shifted(within.value_or(saturate(Int128{awaited.most} - least)));
  if (calendar && never_after && !within) {
    // By distance alone, every month would be waited for as if it had 31 days.
    later.trail =
        never_after->after(awaited, out).value().trail.shifted(phase).through(calendar).shifted(-phase);
  } else {
    later.trail = aligned(by_distance);
  }
  return later;
}

std::optional<TimeFacts> time_facts(const Syntax& syntax,
                                    const std::function<std::optional<TimeFacts>(const Syntax&)>& of_name) {
  if (syntax.kind == Syntax::Kind::name) return of_name(syntax);
  const Syntax* inner = time_within(syntax);
  const std::optional<TimeFacts> facts = inner == nullptr ? std::nullopt : time_facts(*inner, of_name);
  if (!facts) return std::nullopt;
  if (is_bucket_call(syntax)) {
    const Bucket bucket = bucket_of(syntax);
    const auto calendar = bucket.calendar();
    return calendar ? facts->in_buckets(calendar) : facts->in_buckets(bucket.width.span, bucket.origin.span);
  }
  const Time span = syntax.args[inner == syntax.args.data() ? 1 : 0].span;
  return facts->shifted(syntax.is("-") ? -span : span);
}

void not_a_time(const Syntax& syntax, const std::string& user) {
  syntax.walk([&](const Syntax& part) {
    if (!part.is("at time zone")) return;
    part.place.fail(user +
                    " needs a time, and a wall clock can go back; give the zone to a bucket, as in "
                    "date_trunc('day', ts, 'America/New_York')");
  });
  syntax.place.fail(user + " needs a time, and " + syntax.place.brief() +
                    " is none: use the input's time column, or a copy, shift, bucket or window bound of it. "
                    "LEAD, ORDER BY, batch windows and the right side of a join hand no time on");
}

}  // namespace weir::detail
