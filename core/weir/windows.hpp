// The windows of the typed API, under their query names. docs/windows.md has their rules.
// A key, a timestamp or an order term is a member pointer, or a callable on the event.
#pragma once

#include "weir/typed/window_specs.hpp"
#include "weir/windows/first.hpp"
#include "weir/windows/indexed.hpp"
#include "weir/windows/sliding.hpp"

namespace weir {

// ---- Window functions: one row for each key and window.

inline auto tumble(detail::Span size, detail::Span offset = std::chrono::seconds(0)) {
  return detail::GridSpec<false>{"tumble", size, size, offset};
}

inline auto hop(detail::Span slide, detail::Span size, detail::Span offset = std::chrono::seconds(0)) {
  return detail::GridSpec<true>{"hop", slide, size, offset};
}

/// Has `.on_update_only()`.
inline auto cumulate(detail::Span step, detail::Span size, detail::Span offset = std::chrono::seconds(0)) {
  return detail::CumulateSpec{{"cumulate", step, size, offset}};
}

inline auto session(detail::Span gap) { return detail::SessionSpec{"session", gap}; }

// ---- Sliding windows: a row for each change.

inline auto keepall() {
  return detail::DataWindowSpec{"keepall", [](auto, auto) { return detail::KeepAll{}; }};
}

inline auto length(std::int64_t events) {
  return detail::DataWindowSpec{"length", [=](auto, auto check) {
                                  return detail::Length{{}, check.length(events)};
                                }};
}

inline auto lastevent() { return length(1); }

inline auto time_window(detail::Span span) {
  return detail::DataWindowSpec{"time_window", [=](auto, auto check) {
                                  return detail::TimeWindow{{}, check.span(span)};
                                }};
}

inline auto time_accum(detail::Span quiet) {
  return detail::DataWindowSpec{"time_accum", [=](auto, auto check) {
                                  return detail::TimeAccum{{}, check.span(quiet)};
                                }};
}

template <class Get>
auto ext_timed(Get timestamp, detail::Span span) {
  const auto make = [=]<class Event>(detail::Tag<Event>, auto check)
    requires detail::TimeGetter<Get, Event>
  {
    return detail::ExtTimed<detail::TimeOf<Get>>{{}, {timestamp}, check.span(span)};
  };
  return detail::DataWindowSpec{"ext_timed", make};
}

template <class Get>
auto time_order(Get timestamp, detail::Span delay) {
  const auto make = [=]<class Event>(detail::Tag<Event>, auto check)
    requires detail::TimeGetter<Get, Event>
  {
    return detail::TimeOrder<detail::TimeOf<Get>>{{}, {timestamp}, check.span(delay), true};
  };
  return detail::DataWindowSpec{"time_order", make};
}

template <class Get>
auto timetolive(Get expiry) {
  const auto make = [=]<class Event>(detail::Tag<Event>, auto)
    requires detail::TimeGetter<Get, Event>
  {
    return detail::TimeOrder<detail::TimeOf<Get>>{{}, {expiry}, 0, false};
  };
  return detail::DataWindowSpec{"timetolive", make};
}

template <class Get>
auto unique(Get key) {
  const auto make = [key]<class Event>(detail::Tag<Event>, auto)
    requires detail::KeyGetter<Get, Event>
  {
    return detail::Unique<detail::TypedKeys<Event, Get>>{{}, {key}};
  };
  return detail::DataWindowSpec{"unique", make};
}
auto unique(auto first_key, auto second_key, auto... more_keys) {
  return weir::unique(detail::join_keys(first_key, second_key, more_keys...));
}

/// Reverses a term of `sort` or `rank`.
template <class Get>
auto desc(Get term) {
  return detail::Descending<Get>{term};
}

template <class First, class... More>
auto sort(std::int64_t events, First first_term, More... more_terms) {
  using Order = detail::OrderBy<First, More...>;
  const Order order{{detail::OrderTerm<First>{first_term}, detail::OrderTerm<More>{more_terms}...}};
  const auto make = [=]<class Event>(detail::Tag<Event>, auto check)
    requires std::invocable<Order, Event, Event>
  {
    return detail::Sort<detail::BoundOrder<Event, First, More...>>{{}, {order}, check.length(events)};
  };
  return detail::DataWindowSpec{"sort", make};
}

template <class Get, class First, class... More>
auto rank(Get key, std::int64_t events, First first_term, More... more_terms) {
  using Order = detail::OrderBy<First, More...>;
  const Order order{{detail::OrderTerm<First>{first_term}, detail::OrderTerm<More>{more_terms}...}};
  const auto make = [=]<class Event>(detail::Tag<Event>, auto check)
    requires detail::KeyGetter<Get, Event> && std::invocable<Order, Event, Event>
  {
    return detail::Rank<detail::TypedKeys<Event, Get>, detail::BoundOrder<Event, First, More...>>{
        {{}, {order}, check.length(events)}, {key}};
  };
  return detail::DataWindowSpec{"rank", make};
}

/// Expires the oldest event while `keep(held)` is false. `held` has .count .expired .oldest .newest
/// .oldest_time .newest_time, and in .values a tuple of the aggregates given here.
template <class Predicate, class... Aggregates>
auto expr(Predicate keep, Aggregates... aggregates) {
  const auto make =
      [ keep, specs = std::make_tuple(aggregates...) ]<class Event>(detail::Tag<Event>, auto check)
    requires(detail::AggregateFor<Aggregates, Event> && ...)
  {
    auto bound = detail::bind_aggregates<Event>(specs, check.times);
    return detail::Expr<detail::HeldCondition<Predicate>, decltype(bound)>{{}, {keep}, bound};
  };
  return detail::DataWindowSpec{"expr", make};
}

// ---- Windows that keep the first events and refuse the rest.

inline auto firstlength(std::int64_t events) {
  return detail::DataWindowSpec{"firstlength", [=](auto, auto check) {
                                  return detail::FirstLength{{}, check.length(events)};
                                }};
}

inline auto firstevent() { return firstlength(1); }

inline auto firsttime(detail::Span span) {
  return detail::DataWindowSpec{"firsttime", [=](auto, auto check) {
                                  return detail::FirstTime{{}, check.span(span)};
                                }};
}

template <class Get>
auto firstunique(Get key) {
  const auto make = [key]<class Event>(detail::Tag<Event>, auto)
    requires detail::KeyGetter<Get, Event>
  {
    return detail::FirstUnique<detail::TypedKeys<Event, Get>>{{}, {key}};
  };
  return detail::DataWindowSpec{"firstunique", make};
}
auto firstunique(auto first_key, auto second_key, auto... more_keys) {
  return weir::firstunique(detail::join_keys(first_key, second_key, more_keys...));
}

// ---- Batch windows: a row for each release.

inline auto length_batch(std::int64_t events) {
  return detail::DataWindowSpec{"length_batch", [=](auto, auto check) {
                                  return detail::LengthBatch{{}, check.length(events)};
                                }};
}

/// Has `.force_update()` and `.start_eager()`.
inline auto time_batch(detail::Span period, std::optional<detail::Instant> reference = {}) {
  const auto make = [=](auto check, detail::BatchFlags flags) {
    return detail::TimeBatch{{{}, check.span(period), flags}, detail::nanoseconds_of(reference)};
  };
  return detail::TimedBatchSpec{"time_batch", make};
}

/// Has `.force_update()` and `.start_eager()`.
inline auto time_length_batch(detail::Span period, std::int64_t events) {
  const auto make = [=](auto check, detail::BatchFlags flags) {
    return detail::TimeLengthBatch{{{}, check.span(period), flags}, check.length(events)};
  };
  return detail::TimedBatchSpec{"time_length_batch", make};
}

template <class Get>
auto ext_timed_batch(Get timestamp, detail::Span period, std::optional<detail::Instant> reference = {}) {
  const auto make = [=]<class Event>(detail::Tag<Event>, auto check)
    requires detail::TimeGetter<Get, Event>
  {
    return detail::ExtTimedBatch<detail::TimeOf<Get>>{
        {}, {timestamp}, check.span(period), detail::nanoseconds_of(reference)};
  };
  return detail::DataWindowSpec{"ext_timed_batch", make};
}

/// Releases when `full(held)` is true; see `expr`. Has `.exclude_trigger()`.
template <class Predicate, class... Aggregates>
auto expr_batch(Predicate full, Aggregates... aggregates) {
  return detail::ExprBatchSpec<Predicate, Aggregates...>{"expr_batch", full, {aggregates...}};
}

}  // namespace weir
