// `with_latest`: an as-of join by arrival, in front of a stage that has the same key. The join has no timers,
// and makes at most one event of each, so the two run as one operator.
#pragma once

#include <variant>

#include "weir/joined.hpp"
#include "weir/operators/join/asof_join.hpp"
#include "weir/typed/staged/typed_stage.hpp"

namespace weir::detail {

/// A getter of a left event, for a joined one.
template <class Get>
struct OfLeft {
  template <class Left, class Right>
  WEIR_INLINE auto operator()(const Joined<Left, Right>& joined) const {
    return detail::value_of(get, joined.left);
  }

  void each_getter(auto use) const { use(get); }

  Get get;
};

template <class LeftKeys, class RightKeys>
struct EitherKey {
  template <class Left, class Right>
  WEIR_INLINE auto operator()(const std::variant<Left, Right>& event) const {
    const Right* given = std::get_if<1>(&event);
    return given != nullptr ? right.probe(*given) : left.probe(*std::get_if<0>(&event));
  }

  LeftKeys left;
  RightKeys right;
};

/// For a value that the host may only just have written, field by field. A load that spans two of those
/// stores must wait until they have reached the cache, so this copies four bytes at a time.
template <class T>
WEIR_INLINE void store_fresh(Byte* to, const T& value) noexcept {
  if constexpr (sizeof(T) % 4 != 0 || sizeof(T) > kCacheLine) {
    store(to, value);
  } else {
#pragma GCC unroll 16
    for (std::size_t at = 0; at < sizeof(T); at += 4) {
      auto piece = load<std::uint32_t>(reinterpret_cast<const Byte*>(&value) + at);
      asm("" : "+r"(piece));  // Or the compiler joins the pieces again.
      store(to + at, piece);
    }
  }
}

template <class Left, class Right, class GetKey>
struct LatestShape {
  using Event = std::variant<Left, Right>;
  static constexpr bool kByArrival = true;

  static bool is_right(const Event& event) noexcept { return event.index() == 1; }
  static Time time_of(const Event& /*event*/) noexcept { return 0; }
  static bool has_null_key(const Event& /*event*/) noexcept { return false; }
  WEIR_INLINE static void emit_pair(auto& out, const Event& left, const Event* right,
                                    const RowInfo& /*info*/) {
    using Pair = Joined<Left, Right>;
    const Left& own = *std::get_if<0>(&left);
    out.pair(right == nullptr ? Pair{own, std::nullopt} : Pair{own, *std::get_if<1>(right)});
  }

  /// Only right events are kept.
  struct Rights : TypedEvents<Right> {
    static void keep(Byte* kept, const Event& event, Arena& /*arena*/) noexcept {
      store_fresh(kept, *std::get_if<1>(&event));
    }
    static Event view(const Byte* kept) noexcept {
      return Event(std::in_place_index<1>, detail::load<Right>(kept));
    }
  };

  TypedKeys<Event, GetKey> keys;
  Rights events{};
};

template <class Shape, class Inner>
class LatestOperator {
 public:
  using Event = typename Shape::Event;

  LatestOperator(Arena& arena, const Capacity& capacity, const Shape& shape, const Inner& inner)
      : join_(arena, capacity, shape, {.by_time = false, .keeps_unmatched = true}),
        inner_(inner),
        op_(inner.make_operator(arena, capacity)) {}

  WEIR_INLINE void event(const Event& event, Time time, Stamp stamp, auto& out) {
    Pairs<decltype(out)> pairs{*this, time, stamp, out};
    join_.event(event, time, stamp, pairs);
    if (Shape::is_right(event)) out.settle(1);
  }

  static bool is_due(Time /*clock*/) noexcept { return false; }
  WEIR_INLINE Entry shortcut(const Event& event, Time time) const { return join_.shortcut(event, time); }
  WEIR_INLINE void take_shortcut(Entry entry, const Event& event, Time time, Stamp stamp, auto& out) {
    Pairs<decltype(out)> pairs{*this, time, stamp, out};
    join_.take_shortcut(entry, event, time, stamp, pairs);
    if (Shape::is_right(event)) out.settle(1);
  }

  WEIR_INLINE Entry quiet_entry(const Event& event, Time time) const {
    return Shape::is_right(event) ? join_.shortcut(event, time) : Entry{};
  }
  WEIR_INLINE void settle_quietly(Entry entry, const Event& event, Time time) {
    join_.keep_right(entry, event, time);
  }

  void begin(Time start, auto& out) { op_.begin(start, out); }
  void advance(Time clock, auto& out) { op_.advance(clock, out); }
  void flush(Time clock, auto& out) { op_.flush(clock, out); }
  void close() noexcept { close_if_needed(op_); }

  void save(Saver& saver) {
    join_.save(saver);
    op_.save(saver);
  }
  void load(const Resuming& from) {
    join_.load(from);
    op_.load(from);
  }

  [[nodiscard]] WEIR_INLINE Time next_due() const noexcept { return op_.next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept { return join_.keys() + op_.keys(); }

 private:
  /// The join's output. A left event is settled by the stage behind it.
  template <class Out>
  struct Pairs {
    WEIR_INLINE void pair(const typename Inner::Event& joined) const {
      if (!self.inner_.passes(joined)) return out.refuse();
      const bool own_time = Inner::timing() == Timing::field;
      take_event(self.op_, joined, own_time ? within_time(self.inner_.time_of(joined)) : time, stamp, out);
    }
    static void at(Stamp /*order*/) noexcept {}
    static void at_timer(Stamp /*due*/) noexcept {}
    static void settle(std::uint64_t /*events*/) noexcept {}

    LatestOperator& self;
    Time time;
    Stamp stamp;
    Out out;
  };

  AsofJoin<Shape> join_;
  Inner inner_;
  typename Inner::Operator op_;
};

/// The stages `Left` and `Right` have only each side's getters.
template <class Left, class Right, class Inner>
struct LatestStage {
  using Keys = typename Inner::Keys;
  using Shape = LatestShape<typename Left::Event, typename Right::Event,
                            EitherKey<typename Left::Keys, typename Right::Keys>>;
  using Input = typename Shape::Event;
  using Event = typename Inner::Event;
  using Row = typename Inner::Row;
  using Operator = LatestOperator<Shape, Inner>;
  static constexpr StageFacts kFacts = Inner::kFacts;
  static_assert(Inner::timing() != Timing::field || Left::timing() == Timing::field,
                "time_by: a later stage may have one only if the first has");

  Operator make_operator(Arena& arena, const Capacity& capacity) const {
    return {arena, capacity, Shape{{{left.shape.keys, right.shape.keys}}}, inner};
  }
  [[nodiscard]] std::string name() const {
    return kFacts.stateless ? "with_latest" : "with_latest, " + inner.name();
  }
  [[nodiscard]] std::string description() const {
    return left.description() + "; with_latest " + right.description() + "; " + inner.description();
  }

  static constexpr Timing timing() noexcept { return Inner::timing(); }
  [[nodiscard]] bool starts_early() const noexcept { return inner.starts_early(); }
  static constexpr bool clock_moves_last() noexcept { return Inner::clock_moves_last(); }

  [[nodiscard]] WEIR_INLINE Time time_of(const Input& event) const {
    return on_its_side(event, [](const auto& side, const auto& own) { return side.time_of(own); });
  }
  [[nodiscard]] WEIR_INLINE bool passes(const Input& event) const {
    return on_its_side(event, [](const auto& side, const auto& own) { return side.passes(own); });
  }
  [[nodiscard]] std::uint64_t hash(const Input& event) const {
    return on_its_side(event, [](const auto& side, const auto& own) { return side.hash(own); });
  }
  WEIR_INLINE static std::uint64_t hash_of_key(const typename Keys::Probe& key) { return Keys::hash(key); }

  WEIR_INLINE auto on_its_side(const Input& event, auto ask) const {
    const auto* given = std::get_if<1>(&event);
    return given != nullptr ? ask(right, *given) : ask(left, *std::get_if<0>(&event));
  }

  Left left;
  Right right;
  Inner inner;
};

}  // namespace weir::detail
