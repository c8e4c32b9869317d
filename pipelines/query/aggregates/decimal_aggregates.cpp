#include "query/aggregates/decimal_aggregates.hpp"

#include "query/aggregates/erased_aggregate.hpp"
#include "query/aggregates/named_sum.hpp"
#include "weir/aggregates/distinct.hpp"
#include "weir/aggregates/wide_sum.hpp"

namespace weir::detail {
namespace {

using SumOrMean = std::variant<WideUnits, double>;

/// One kernel for sum and avg, which halves what there is to compile.
template <class Sum>
struct DecimalTotal : Sum {
  [[nodiscard]] std::optional<SumOrMean> result(const typename Sum::State& state, std::uint64_t count) const {
    if (count == 0) return std::nullopt;
    if (averages) return mean_of<Sum>(state, count, scale);
    if constexpr (std::is_same_v<Sum, WideSum>) {
      if (state.wraps != 0 || !fits_digits(state.low.value())) fail_sum(place, " has more than 38 digits");
      return state.low;
    } else {
      return WideUnits(Sum::total(state));
    }
  }

  bool averages = false;
  int scale = 0;
  Excerpt place{};
};

std::unique_ptr<AnyAggregate> decimal_total(const AggregateCall& call, bool averages) {
  if (call.type.storage() != Storage::wide) {
    WEIR_ASSERT(!call.distinct);
    return lean<std::int64_t>(call, DecimalTotal<WidenedSum>{{}, averages, call.type.scale, call.place});
  }
  const DecimalTotal<WideSum> total{{}, averages, call.type.scale, call.place};
  if (!call.distinct) return skipping_nulls<WideUnits>(call, total);
  return skipping_nulls<WideUnits>(call, Distinct<BytewiseValues<WideUnits>, DecimalTotal<WideSum>>{total});
}

/// Likewise for min and max: the lowest value is the one whose complement is highest.
struct WideExtreme {
  static constexpr bool kCommutes = true;
  using State = WideUnits;

  static State identity() noexcept { return WideUnits(-kTenToThe.back() - 1); }
  [[nodiscard]] State lift(WideUnits value, Time /*time*/) const noexcept {
    return WideUnits(value.value() ^ flip);
  }
  static State merge(State a, State b) noexcept { return a < b ? b : a; }
  [[nodiscard]] std::optional<WideUnits> result(State state, std::uint64_t count) const noexcept {
    return value_if(count != 0, lift(state, 0));
  }

  std::int64_t flip;
};

}  // namespace

std::unique_ptr<AnyAggregate> decimal_sum(const AggregateCall& call) { return decimal_total(call, false); }
std::unique_ptr<AnyAggregate> decimal_avg(const AggregateCall& call) { return decimal_total(call, true); }

std::unique_ptr<AnyAggregate> wide_extreme(const AggregateCall& call, bool highest) {
  return skipping_nulls<WideUnits>(call, WideExtreme{highest ? 0 : -1});
}

}  // namespace weir::detail
