#include "query/plan/time_facts.hpp"

#include "query/check/buckets.hpp"

namespace weir::detail {

namespace {

/// By how much `other` is ahead, if that is the same in every row.
std::optional<Time> fixed_distance(const TimeFacts& one, const TimeFacts& other) {
  const Int128 apart = Int128{other.least} - one.least;
  const bool is_fixed = Int128{other.most} - one.most == apart && one.step == other.step && (one.phase + apart - other.phase) % one.step == 0;
  return is_fixed ? std::optional(saturate(apart)) : std::nullopt;
}

}  // namespace

TimeFacts TimeFacts::shifted(Time by) const {
  TimeFacts moved = *this;
  moved.trail = trail.shifted(-by);
  moved.least = plus(least, by);
  moved.most = plus(most, by);
  moved.phase = static_cast<Time>((Int128{phase} + by) % step);
  if (never_after) moved.never_after = std::make_shared<const TimeFacts>(never_after->shifted(by));
  return moved;
}

TimeFacts TimeFacts::in_buckets(Time width, Time origin) const {
  TimeFacts made_of = *this;
  made_of.never_after = nullptr;
  return {trail.shifted(width - 1).aligned(width, origin), may_be_late, family, plus(least, 1 - width), most, true, width, origin,
          std::make_shared<const TimeFacts>(std::move(made_of))};
}

std::optional<TimeFacts> TimeFacts::after(const TimeFacts& awaited, const Trail& out) const {
  if (family != awaited.family) return std::nullopt;
  TimeFacts later = *this;
  later.may_be_late = false;
  if (const auto apart = fixed_distance(*this, awaited)) {
    later.trail = out.shifted(*apart);
  } else {
    const auto within = awaited.never_after ? fixed_distance(*this, *awaited.never_after) : std::nullopt;
    later.trail = out.shifted(within.value_or(saturate(Int128{awaited.most} - least))).aligned(step, phase);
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
    return facts->in_buckets(bucket.width, bucket.origin);
  }
  const Time span = syntax.args[inner == syntax.args.data() ? 1 : 0].span;
  return facts->shifted(syntax.is("-") ? -span : span);
}

void not_a_time(const Syntax& syntax, const std::string& user) {
  syntax.place.fail(user + " needs a time, and " + syntax.place.brief() +
                    " is none: use the input's time column, or a copy, shift, bucket or window bound of it. "
                    "LEAD, ORDER BY, batch windows and the right side of a join hand no time on");
}

}  // namespace weir::detail
