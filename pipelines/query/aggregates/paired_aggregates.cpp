#include "query/aggregates/paired_aggregates.hpp"

#include "query/aggregates/erased_aggregate.hpp"
#include "query/expression/expression.hpp"
#include "weir/aggregates/arg_extreme.hpp"
#include "weir/aggregates/timeline.hpp"

namespace weir::detail {
namespace {

using RankedLongs = Ranked<std::int64_t, std::int64_t>;

struct LongBeats {
  bool operator()(std::int64_t a, std::int64_t b) const noexcept { return (a ^ flip) < (b ^ flip); }

  std::int64_t flip;
};

/// A value of any type, which keeps what it points to.
struct KeptWord {
  static KeptWord of(Word word, Type type, Arena& arena) {
    if (!type.may_point()) return {word, {}};
    Text owner(word, arena);
    return {owner.word(), std::move(owner)};
  }

  void save_to(Saver& saver) const {
    saver.put(owner.word() != 0);
    owner.word() != 0 ? owner.save_to(saver) : saver.put(word);
  }
  void load_from(Loader& loader, Arena& arena) {
    if (!loader.get<bool>()) return loader.read(word);
    owner.load_from(loader, arena);
    word = owner.word();
  }

  Word word = 0;
  Text owner;
};

struct KeptBeats {
  bool operator()(const KeptWord& a, const KeptWord& b) const noexcept {
    return (highest ? compare(type, b.word, a.word) : compare(type, a.word, b.word)) < 0;
  }

  Type type;
  bool highest;
};

struct BorrowedPair {
  Ranked<Word, Word> words;
  Arena* arena;
};

/// One instantiation for all the pairs of types of which one may point.
struct AnyArgExtreme : ArgExtreme<KeptWord, KeptWord, KeptBeats> {
  [[nodiscard]] State lift(const BorrowedPair& pair, Time time) const {
    return {time, KeptWord::of(pair.words.by, beats.type, *pair.arena),
            KeptWord::of(pair.words.value, type, *pair.arena)};
  }
  static std::optional<std::int64_t> result(const State& state, std::uint64_t count) noexcept {
    return value_if(count != 0, integer_of(state.value.word));
  }

  Type type;
};

struct WideMarked {
  Value value;
  WideUnits mark;
  Arena* arena;
};

/// Of equal marks, `last` takes the newer and `first` the older.
struct WideMarkBeats {
  bool operator()(WideUnits newer, WideUnits older) const noexcept { return (newer < older) != latest; }

  bool latest;
};

/// As EndpointByMark, for either end and any type of value.
struct EndpointByWideMark : ArgExtreme<std::optional<KeptWord>, WideUnits, WideMarkBeats> {
  static constexpr bool kReadsTime = false;

  [[nodiscard]] State lift(const WideMarked& marked, Time /*time*/) const {
    if (marked.value.null) return {0, marked.mark, std::nullopt};
    return {0, marked.mark, KeptWord::of(marked.value.word, type, *marked.arena)};
  }
  static std::optional<std::int64_t> result(const State& state, std::uint64_t /*count*/) noexcept {
    return state.value ? std::optional(integer_of(state.value->word)) : std::nullopt;
  }

  Type type;
};

}  // namespace

template <>
WEIR_INLINE WideMarked ReadSlot<WideMarked>::operator()(RowRef event, Arena& arena) const {
  return {read_value(event.words, slot), WideUnits(wide_units_of(event.words[second])), &arena};
}

template <>
struct FromTwoWords<RankedLongs> {
  static RankedLongs make(Word value, Word by, Arena& /*arena*/) noexcept {
    return {integer_of(value), integer_of(by)};
  }
};
template <>
struct FromTwoWords<BorrowedPair> {
  static BorrowedPair make(Word value, Word by, Arena& arena) noexcept { return {{value, by}, &arena}; }
};
template <>
struct FromTwoWords<Observation> {
  static Observation make(Word y, Word x, Arena& /*arena*/) noexcept { return {real_of(y), real_of(x)}; }
};
template <>
struct FromTwoWords<Timed> {
  static Timed make(Word value, Word time, Arena& /*arena*/) noexcept {
    return {real_of(value), within_time(integer_of(time))};
  }
};

std::unique_ptr<AnyAggregate> make_arg_extreme(const AggregateCall& call, bool highest) {
  if (call.type.may_point() || call.second_type.may_point())
    return skipping_nulls<BorrowedPair>(call, AnyArgExtreme{{{call.second_type, highest}}, call.type});
  return skipping_nulls<RankedLongs>(call,
                                     ArgExtreme<std::int64_t, std::int64_t, LongBeats>{{highest ? -1 : 0}});
}

std::unique_ptr<AnyAggregate> make_endpoint_by_wide_mark(const AggregateCall& call, bool latest) {
  return erased<WideMarked>(call, EndpointByWideMark{{{latest}}, call.type});
}

std::unique_ptr<AnyAggregate> make_correlation(const AggregateCall& call, Correlation::Measure measure) {
  return skipping_nulls<Observation>(call, Correlation{measure});
}

std::unique_ptr<AnyAggregate> make_twap(const AggregateCall& call) {
  return call.sorts_by_time ? skipping_nulls<Timed>(call, TwapInAnyOrder{})
                            : skipping_nulls<Timed>(call, Twap{});
}

std::unique_ptr<AnyAggregate> make_half_life_ema(const AggregateCall& call) {
  return skipping_nulls<Timed>(call, HalfLifeEma{call.parameter});
}

}  // namespace weir::detail
