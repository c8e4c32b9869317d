#include "support/rig.hpp"
#include "weir/weir.hpp"

namespace weir::test {
namespace {

using Ns = std::chrono::nanoseconds;

template <class Argument>
auto call(const std::function<void(const Argument&)>& hook) {
  return [&hook](const Argument& argument) {
    if (hook) hook(argument);
  };
}

auto as_bars(const Hooks& hooks) {
  return [sink = call(hooks.sink)](const auto& row) {
    Bar bar = std::apply(
        [&](auto... values) {
          return Bar{row.key, row.size, row.time, row.partial, values...};
        },
        row.values);
    if constexpr (requires { row.start; }) {
      bar.start = row.start;
      bar.end = row.end;
    }
    sink(bar);
  };
}

auto without_sink(const Hooks& hooks) {
  constexpr auto kPx = &Tick::px;
  return pipeline<Tick>()
      .key_by(&Tick::key)
      .time_by(&Tick::ts)
      .filter([&hooks](const Tick& tick) { return !hooks.filter || hooks.filter(tick); })
      .aggregate(sum(&Tick::qty), sum(kPx), min(kPx), max(kPx), first(kPx), last(kPx), var_samp(kPx),
                 vwap(kPx, &Tick::qty), median(kPx))
      .on_late(call(hooks.on_late));
}

template <class Spec>
Pipeline with(Spec spec, std::int64_t lateness = 0) {
  return [=](const Hooks& hooks, const Options& options) {
    return without_sink(hooks).sink(as_bars(hooks)).lateness(Ns(lateness)).window(spec).start(options);
  };
}

}  // namespace

Pipeline with_length(std::int64_t events) { return with(length(events)); }
Pipeline with_length_batch(std::int64_t events) { return with(length_batch(events)); }
Pipeline with_time_window(std::int64_t span) { return with(time_window(Ns(span))); }

Pipeline with_length_on_workers(std::int64_t events) {
  return [=](const Hooks& hooks, const Options& options) {
    return without_sink(hooks).sink_on_workers(as_bars(hooks)).window(length(events)).start(options);
  };
}

Pipeline with_sort(std::int64_t events) {
  return [=](const Hooks& hooks, const Options& options) {
    return without_sink(hooks)
        .sink(as_bars(hooks))
        .on_snapshot(call(hooks.on_snapshot))
        .window(sort(events, desc(&Tick::px)))
        .start(options);
  };
}

Pipeline with_tumble(std::int64_t size, std::int64_t offset, std::int64_t lateness) {
  return with(tumble(Ns(size), Ns(offset)), lateness);
}
Pipeline with_cumulate(std::int64_t step, std::int64_t size, std::int64_t lateness) {
  return with(cumulate(Ns(step), Ns(size)), lateness);
}
Pipeline with_hop(std::int64_t slide, std::int64_t size, std::int64_t lateness) {
  return with(hop(Ns(slide), Ns(size)), lateness);
}
Pipeline with_session(std::int64_t gap, std::int64_t lateness) { return with(session(Ns(gap)), lateness); }

}  // namespace weir::test
