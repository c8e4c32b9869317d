#include "query/aggregates/functions.hpp"

#include <algorithm>

#include "query/aggregates/decimal_aggregates.hpp"
#include "query/aggregates/erased_aggregate.hpp"
#include "query/aggregates/erased_distinct.hpp"
#include "query/aggregates/named_sum.hpp"
#include "query/aggregates/paired_aggregates.hpp"
#include "query/aggregates/percentiles.hpp"
#include "weir/aggregates/picks.hpp"
#include "weir/aggregates/sorted_distinct.hpp"
#include "weir/aggregates/statistics.hpp"
#include "weir/aggregates/sums.hpp"

namespace weir::detail {
namespace {

using Integer = std::int64_t;
using Made = std::unique_ptr<AnyAggregate>;

template <class T, class Inner, class Values = BytewiseValues<T>>
Made of_distinct(const AggregateCall& call, const Inner& inner = {}) {
  return std::make_unique<ErasedDistinct<Values, Inner, T>>(call, inner);
}

Made count(const AggregateCall& call) {
  if (!call.distinct) return skipping_nulls<Integer>(call, Count{});
  switch (call.type.storage()) {
    case Storage::text:
    case Storage::wide: return of_distinct<BorrowedText, Count, TextValues>(call);
    case Storage::real: return of_distinct<double, Count>(call);
    case Storage::integer: break;
  }
  return of_distinct<Integer, Count>(call);
}

template <class OfIntegers, class OfReals, MakeAggregate kOfDecimals>
Made total(const AggregateCall& call) {
  if (call.type.is_decimal()) return kOfDecimals(call);
  if (call.type == Type::real) {
    return call.distinct ? skipping_nulls<double>(call, SortedDistinct<double, OfReals>{})
                         : lean<double>(call, OfReals{});
  }
  OfIntegers kernel;
  if constexpr (std::is_same_v<OfIntegers, NamedSum>) kernel.place = call.place;
  return call.distinct ? of_distinct<Integer>(call, kernel) : lean<Integer>(call, kernel);
}
constexpr MakeAggregate kSum = total<NamedSum, RealSum, decimal_sum>;

template <bool kHighest>
Made extreme(const AggregateCall& call) {
  const auto make = [&]<class T>(T) { return lean<T>(call, Extreme<T, kHighest>{}); };
  switch (call.type.storage()) {
    case Storage::text: return make(Text{});
    case Storage::real: return make(double{});
    case Storage::wide: return wide_extreme(call, kHighest);
    case Storage::integer: break;
  }
  return make(Integer{});
}

template <bool kLatest>
Made endpoint(const AggregateCall& call) {
  const auto make = [&]<class T>(T) {
    return call.keeps_nulls ? erased<std::optional<T>>(call, Endpoint<std::optional<T>, kLatest>{})
                            : lean<T>(call, Endpoint<T, kLatest>{});
  };
  return call.type.may_point() ? make(Text{}) : make(Integer{});
}

template <bool kLatest>
Made marked_endpoint(const AggregateCall& call) {
  if (call.second_type.may_point()) return make_endpoint_by_wide_mark(call, kLatest);
  const auto make = [&]<class T>(T) {
    return erased<Marked<std::optional<T>>>(call, EndpointByMark<std::optional<T>, kLatest>{});
  };
  return call.type.may_point() ? make(Text{}) : make(Integer{});
}

template <bool kOfSample, bool kAsDeviation>
Made spread(const AggregateCall& call) {
  constexpr Spread kKernel{kOfSample, kAsDeviation};
  return call.distinct ? skipping_nulls<double>(call, SortedDistinct<double, Spread>{kKernel})
                       : skipping_nulls<double>(call, kKernel);
}

template <bool kHighest>
Made arg_extreme(const AggregateCall& call) {
  return make_arg_extreme(call, kHighest);
}

using Measure = Correlation::Measure;
template <Measure kMeasure>
Made correlation(const AggregateCall& call) {
  return make_correlation(call, kMeasure);
}

Made vwap(const AggregateCall& call) { return lean<PriceAndVolume>(call, Vwap{}); }
Made ema(const AggregateCall& call) { return skipping_nulls<double>(call, Ema{call.parameter}); }

using enum AggregateFunction::Takes;
using enum AggregateFunction::Distinct;
using End = AggregateFunction::End;
using Gives = AggregateFunction::Gives;

constexpr AggregateFunction::Parameter kFraction{"the fraction", [](double x) { return x >= 0 && x <= 1; },
                                                 "from 0 to 1, such as 0.99"};
constexpr AggregateFunction::Parameter kAlpha{"alpha", [](double x) { return x > 0 && x <= 1; },
                                              "above 0 and at most 1, or else a half-life such as 10 sec"};

constexpr AggregateFunction kFunctions[] = {
    {"count", anything, Gives::count, heeded, count},
    {"sum", numbers, Gives::total, heeded, kSum},
    {"avg", numbers, Gives::real, heeded, total<IntegerAvg<Integer>, RealAvg, decimal_avg>},
    {"min", ordered, Gives::its_input, pointless, extreme<false>},
    {"max", ordered, Gives::its_input, pointless, extreme<true>},
    {"first", anything, Gives::its_input, refused, endpoint<false>, 1, nullptr, 0, true, End::first},
    {"last", anything, Gives::its_input, refused, endpoint<true>, 1, nullptr, 0, true, End::last},
    {"first_value", anything, Gives::its_input, refused, endpoint<false>, 1, nullptr, 0, false, End::first},
    {"last_value", anything, Gives::its_input, refused, endpoint<true>, 1, nullptr, 0, false, End::last},
    {"arg_max", ranked, Gives::its_input, pointless, arg_extreme<true>, 2},
    {"arg_min", ranked, Gives::its_input, pointless, arg_extreme<false>, 2},
    {"max_by", ranked, Gives::its_input, pointless, arg_extreme<true>, 2},
    {"min_by", ranked, Gives::its_input, pointless, arg_extreme<false>, 2},
    {"count_if", conditions, Gives::total, heeded, kSum},
    {"bool_and", conditions, Gives::its_input, pointless, extreme<false>},
    {"bool_or", conditions, Gives::its_input, pointless, extreme<true>},
    {"stddev", reals, Gives::real, heeded, spread<true, true>},
    {"stddev_samp", reals, Gives::real, heeded, spread<true, true>},
    {"stddev_pop", reals, Gives::real, heeded, spread<false, true>},
    {"variance", reals, Gives::real, heeded, spread<true, false>},
    {"var_samp", reals, Gives::real, heeded, spread<true, false>},
    {"var_pop", reals, Gives::real, heeded, spread<false, false>},
    {"corr", reals, Gives::real, refused, correlation<Measure::corr>, 2},
    {"covar_samp", reals, Gives::real, refused, correlation<Measure::covar_samp>, 2},
    {"covar_pop", reals, Gives::real, refused, correlation<Measure::covar_pop>, 2},
    {"regr_slope", reals, Gives::real, refused, correlation<Measure::regr_slope>, 2},
    {"regr_intercept", reals, Gives::real, refused, correlation<Measure::regr_intercept>, 2},
    {"median", reals, Gives::real, heeded, make_percentile, 1, nullptr, 0.5},
    {"percentile", reals, Gives::real, heeded, make_percentile, 1, &kFraction},
    {"quantile_cont", reals, Gives::real, heeded, make_percentile, 1, &kFraction},
    {"approx_percentile", reals, Gives::real, heeded, make_approx_percentile, 1, &kFraction},
    {"twap", reals, Gives::real, refused, make_twap},
    {"vwap", reals, Gives::real, refused, vwap, 2},
    {"ema", reals, Gives::real, refused, ema, 1, &kAlpha},
};

}  // namespace

Slot add_result_slot(Type type, std::size_t& frame_width) noexcept {
  const std::size_t room = type.storage() == Storage::wide ? kLongUnitsWords : 0;
  if (frame_width % kFlagsEvery + room >= kFlagsEvery) frame_width = round_up(frame_width, kFlagsEvery);
  const Slot slot = add_slot(frame_width);
  frame_width += room;
  return slot;
}

std::span<const AggregateFunction> aggregate_functions() noexcept { return kFunctions; }

const AggregateFunction* find_aggregate(std::string_view name) noexcept {
  const auto* found = std::ranges::find(kFunctions, name, &AggregateFunction::name);
  return found == std::end(kFunctions) ? nullptr : found;
}

const AggregateFunction& ema_by_half_life() noexcept {
  static constexpr AggregateFunction::Parameter kHalfLife{
      "a half-life", [](double x) { return x >= 1 && x < 0x1p63; }, "from 1 ns to 292 years"};
  static constexpr AggregateFunction kEma{"ema", reals,     Gives::real, refused, make_half_life_ema,
                                          1,     &kHalfLife};
  return kEma;
}

MakeAggregate by_mark(End end) noexcept {
  return end == End::last ? marked_endpoint<true> : marked_endpoint<false>;
}

bool is_plain_sum(const AggregateCall& call) noexcept {
  return call == AggregateCall{kSum, Type::integer, call.input};
}

}  // namespace weir::detail
