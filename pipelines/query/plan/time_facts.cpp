#include "query/plan/time_facts.hpp"

#include "query/check/buckets.hpp"

namespace weir::detail {

TimeFacts TimeFacts::shifted(Time by) const {
  TimeFacts moved = *this;
  moved.trail = trail.shifted(-by);
  moved.least = plus(least, by);
  moved.most = plus(most, by);
  moved.phase = static_cast<Time>((Int128{phase} + by) % step);
  return moved;
}

TimeFacts TimeFacts::in_buckets(Time width, Time origin) const {
  return {trail.shifted(width - 1).aligned(width, origin),
          may_be_late,
          family,
          plus(least, 1 - width),
          most,
          true,
          width,
          origin};
}

std::optional<TimeFacts> TimeFacts::after(const TimeFacts& awaited, const Trail& out) const {
  if (family != awaited.family) return std::nullopt;
  const Int128 apart = Int128{awaited.least} - least;
  const bool is_shifted_copy = Int128{awaited.most} - most == apart && step == awaited.step &&
                               (phase + apart - awaited.phase) % step == 0;
  TimeFacts later = *this;
  later.may_be_late = false;
  later.trail = is_shifted_copy ? out.shifted(saturate(apart))
                                : out.shifted(saturate(Int128{awaited.most} - least)).aligned(step, phase);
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
