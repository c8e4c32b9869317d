#include "query/run/row_aggregates.hpp"

#include "query/run/skip_nulls.hpp"
#include "weir/aggregates/bags.hpp"
#include "weir/aggregates/picks.hpp"
#include "weir/aggregates/statistics.hpp"
#include "weir/aggregates/sums.hpp"

namespace weir::detail {
namespace {

using Integer = std::int64_t;

template <class T>
struct Read {
  [[nodiscard]] bool is_absent(RowRef event) const noexcept { return is_null(event.words, call.input); }

  WEIR_INLINE T operator()(RowRef event, [[maybe_unused]] Arena& arena) const {
    if constexpr (std::is_same_v<T, Text>) {
      return {event.words[call.input], arena};
    } else {
      return std::bit_cast<T>(event.words[call.input]);
    }
  }

  AggregateCall call;
};

template <>
struct Read<PriceAndVolume> {
  [[nodiscard]] bool is_absent(RowRef event) const noexcept {
    return is_null(event.words, call.input) || is_null(event.words, call.volume);
  }
  PriceAndVolume operator()(RowRef event, Arena& /*arena*/) const noexcept {
    return {real_of(event.words[call.input]), real_of(event.words[call.volume])};
  }

  AggregateCall call;
};

template <class T>
struct Read<std::optional<T>> {
  WEIR_INLINE std::optional<T> operator()(RowRef event, Arena& arena) const {
    if (inner.is_absent(event)) return std::nullopt;
    return inner(event, arena);
  }

  explicit Read(const AggregateCall& call) : inner{call} {}
  Read<T> inner;
};

bool is_never_null(const FoldRun& run, const AggregateCall& call) noexcept {
  const auto is_clear = [&](Slot slot) { return slot < kFlagsEvery && !is_null(&run.null_flags, slot); };
  return is_clear(call.input) && is_clear(call.volume);
}

template <class Kernel, class T>
class Erased final : public AnyAggregate {
 public:
  Erased(const Kernel& kernel, const AggregateCall& call) : one_{kernel, Read<T>{call}} {}

  [[nodiscard]] StateBytes bytes() const noexcept override { return one_.bytes(); }
  [[nodiscard]] bool owns_memory() const noexcept override {
    return one_.bytes().per_value != 0 || !std::is_trivially_destructible_v<typename Kernel::State>;
  }

  void init_merged(Byte* merged) const override { one_.init_merged(merged); }
  void init_running(Byte* running) const override { one_.init_running(running); }
  void destroy_merged(Byte* merged) const noexcept override { one_.destroy_merged(merged); }
  void destroy_running(Byte* running, Arena& arena) const noexcept override {
    one_.destroy_running(running, arena);
  }

  void fold(Byte* merged, Byte* running, RowRef event, Time time, Arena& arena) const override {
    one_.fold(merged, running, event, time, arena);
  }
  void fold_run(const FoldRun& run, std::size_t merged_at, std::size_t running_at,
                Arena& arena) const override {
    if constexpr (requires {
                    one_.kernel.kernel;
                    one_.input.inner;
                  }) {
      // Any column of a file may have nulls, and few do.
      if (const auto& read = one_.input.inner; is_never_null(run, read.call)) {
        using Inner = Aggregate<decltype(one_.kernel.kernel), decltype(one_.input.inner)>;
        return run.fold(Inner{one_.kernel.kernel, read}, merged_at, running_at, arena);
      }
    }
    run.fold(one_, merged_at, running_at, arena);
  }
  void push(const PushPlaces& to, const StateBytes& at, RowRef event, Arena& arena) const override {
    one_.push(to, at, event, arena);
  }
  void pop(Byte* running, Byte* lifted, Byte* item, Arena& arena) const override {
    one_.pop(running, lifted, item, arena);
  }
  void replace(const PushPlaces& to, const StateBytes& at, RowRef event, Arena& arena) const override {
    one_.replace(to, at, event, arena);
  }

  void merge(Byte* into, const Byte* older, const Byte* newer) const override {
    one_.merge(into, older, newer);
  }
  void copy(Byte* into, const Byte* from) const override { one_.copy(into, from); }
  void merge_suffixes(Byte* last, std::size_t count, std::size_t stride, const Byte* after) const override {
    one_.merge_suffixes(last, count, stride, after);
  }
  void merge_in(Byte* running, const Byte* other, Arena& arena) const override {
    one_.merge_in(running, other, arena);
  }
  void unmerge(Byte* running, const Byte* other, Arena& arena) const override {
    one_.unmerge(running, other, arena);
  }

  void write_result(const Summary& summary, const StateBytes& at, Word* frame, Slot slot) const override {
    detail::write_result(frame, slot, one_.result(summary, at));
  }

 private:
  Aggregate<Kernel, Read<T>> one_;
};

using Made = std::unique_ptr<const AnyAggregate>;

template <class T, class Kernel>
Made skipping_nulls(const AggregateCall& call, const Kernel& kernel) {
  return std::make_unique<Erased<SkipNulls<Kernel>, std::optional<T>>>(SkipNulls<Kernel>{kernel}, call);
}

/// For the commonest aggregates, a leaner form when the input is never null.
template <class T, class Kernel>
Made lean(const AggregateCall& call, const Kernel& kernel) {
  if constexpr (!std::is_same_v<T, Text>) {
    if (!call.nullable) return std::make_unique<Erased<Kernel, T>>(kernel, call);
  }
  return skipping_nulls<T>(call, kernel);
}

template <class OfIntegers, class OfReals>
Made total(const AggregateCall& call) {
  if (call.type == Type::real) {
    return call.distinct ? skipping_nulls<double>(call, Distinct<double, OfReals>())
                         : lean<double>(call, OfReals{});
  }
  return call.distinct ? skipping_nulls<Integer>(call, Distinct<Integer, Merged<OfIntegers>>())
                       : lean<Integer>(call, OfIntegers{});
}

Made spread(const AggregateCall& call, const Spread& kernel) {
  return call.distinct ? skipping_nulls<double>(call, Distinct<double, Spread>(kernel))
                       : skipping_nulls<double>(call, kernel);
}

template <class T>
Made by_order(const AggregateCall& call) {
  if (call.kind == AggregateKind::count) return skipping_nulls<T>(call, Distinct<T, Count>());
  return call.kind == AggregateKind::min ? lean<T>(call, Min<T>{}) : lean<T>(call, Max<T>{});
}

template <class T, bool kLatest>
Made endpoint(const AggregateCall& call, bool keeps_nulls) {
  if (!keeps_nulls || !call.nullable) return lean<T>(call, Endpoint<T, kLatest>{});
  using Kernel = Endpoint<std::optional<T>, kLatest>;
  return std::make_unique<Erased<Kernel, std::optional<T>>>(Kernel{}, call);
}

template <bool kLatest>
Made endpoint(const AggregateCall& call, bool keeps_nulls) {
  return call.type == Type::text ? endpoint<Text, kLatest>(call, keeps_nulls)
                                 : endpoint<Integer, kLatest>(call, keeps_nulls);
}

Made make_aggregate(const AggregateCall& call) {
  using enum AggregateKind;
  switch (call.kind) {
    case sum: return total<IntegerSum<Integer>, RealSum>(call);
    case avg: return total<IntegerAvg<Integer>, RealAvg>(call);
    case first:
    case first_value: return endpoint<false>(call, call.kind == first);
    case last:
    case last_value: return endpoint<true>(call, call.kind == last);
    case stddev_samp: return spread(call, {.of_sample = true, .as_deviation = true});
    case stddev_pop: return spread(call, {.of_sample = false, .as_deviation = true});
    case var_samp: return spread(call, {.of_sample = true, .as_deviation = false});
    case var_pop: return spread(call, {.of_sample = false, .as_deviation = false});
    case median:
    case percentile: return skipping_nulls<double>(call, Percentile(call.parameter, call.distinct));
    case vwap: return skipping_nulls<PriceAndVolume>(call, Vwap{});
    case ema: return skipping_nulls<double>(call, Ema{call.parameter});
    default: break;
  }
  if (call.kind == count && !call.distinct) return skipping_nulls<Integer>(call, Count{});
  if (call.type == Type::text) return by_order<Text>(call);
  return call.type == Type::real ? by_order<double>(call) : by_order<Integer>(call);
}

}  // namespace

void RowMembers::add(const AggregateCall& call, Slot result) {
  if (call == AggregateCall{}) {
    size_result_ = result;
    return;
  }
  if (call == AggregateCall{AggregateKind::sum, Type::integer, call.input}) {
    bytes_ = bytes_ + sums_.emplace_back(PlainSum{{{}, {call.input}}, result, bytes_}).aggregate.bytes();
    return;
  }
  const Placed& placed = erased_.emplace_back(Placed{make_aggregate(call), bytes_, result});
  const StateBytes bytes = placed.aggregate->bytes();
  (bytes.merged != 0 ? merging_ : running_).push_back(placed);
  bytes_ = bytes_ + bytes;
  of_text_ += static_cast<std::size_t>(call.type == Type::text);
  owns_memory_ |= placed.aggregate->owns_memory();
}

}  // namespace weir::detail
