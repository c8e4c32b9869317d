// What the typed API's window functions return. A spec is checked, and bound to the event type, by `start`.
#pragma once

#include <compare>
#include <optional>
#include <stdexcept>
#include <string>

#include "weir/typed/typed_aggregates.hpp"
#include "weir/windows/expression.hpp"
#include "weir/windows/grid.hpp"
#include "weir/windows/indexed.hpp"

namespace weir::detail {

/// Any std::chrono duration. A bare number has no unit, and is refused.
struct Span {
  template <class Rep, class Period>
  constexpr Span(std::chrono::duration<Rep, Period> given) noexcept : nanoseconds(to_time(given)) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr Span(Number /*given*/) noexcept : nanoseconds(0) {
    static_assert(!std::is_arithmetic_v<Number>, "a window's span needs a unit, such as 5s or 100ms");
  }

  Time nanoseconds;
};

/// Nanoseconds since the epoch, or any std::chrono time point or duration since it.
struct Instant {
  constexpr Instant(TimeLike auto given) noexcept : nanoseconds(to_time(given)) {}

  Time nanoseconds;
};

inline std::optional<Time> nanoseconds_of(std::optional<Instant> instant) noexcept {
  return instant ? std::optional(instant->nanoseconds) : std::nullopt;
}

[[noreturn]] void refuse(const char* window, const char* cause);

/// Checks the arguments of one window.
struct Checker {
  [[nodiscard]] std::uint64_t length(std::int64_t given) const;
  [[nodiscard]] Time span(Span given) const;

  const char* window;
};

/// With where the window's own aggregates find an event's time.
template <class Times>
struct TimedChecker : Checker {
  Times times;
};

/// `make` is called with a Tag of the event type and a TimedChecker, and gives the window.
template <class Make>
struct DataWindowSpec {
  template <class Event, class Times>
  [[nodiscard]] auto bind(const Times& times) const
      -> std::invoke_result_t<const Make&, Tag<Event>, TimedChecker<const Times&>> {
    return make(Tag<Event>{}, TimedChecker<const Times&>{{name}, times});
  }

  const char* name;
  Make make;
};
template <class Make>
DataWindowSpec(const char*, Make) -> DataWindowSpec<Make>;

template <class Make>
struct TimedBatchSpec {
  /// Gives a row at every boundary, even with nothing new and nothing old.
  [[nodiscard]] TimedBatchSpec force_update() const { return {name, make, {true, flags.start_eager}}; }
  /// As `force_update`, and the timer starts with the clock, not with the first event.
  [[nodiscard]] TimedBatchSpec start_eager() const { return {name, make, {flags.force_update, true}}; }

  template <class Event>
  [[nodiscard]] auto bind(const auto& /*times*/) const {
    return make(Checker{name}, flags);
  }

  const char* name;
  Make make;
  BatchFlags flags{};
};
template <class Make>
TimedBatchSpec(const char*, Make) -> TimedBatchSpec<Make>;

template <bool kHopping>
struct GridSpec {
  static constexpr bool kHops = kHopping;

  [[nodiscard]] Grid grid() const {
    const Checker check{name};
    Grid made{check.span(step), check.span(size), offset.nanoseconds, kHops, updates_only};
    if (made.fault() != nullptr) refuse(name, made.fault());
    return made;
  }

  const char* name;
  Span step;
  Span size;
  Span offset;
  bool updates_only = false;
};

struct CumulateSpec : GridSpec<false> {
  /// A step gives a key's row only if the key has had an event since the step before.
  [[nodiscard]] CumulateSpec on_update_only() const { return {{name, step, size, offset, true}}; }
};

struct SessionSpec {
  const char* name;
  Span gap;
};

template <class Get, class Event>
concept TimeGetter = TimeLike<ValueOf<Get, Event>>;

template <class Get, class Event>
concept KeyGetter = std::invocable<const Get&, const Event&> && is_key<ValueOf<Get, Event>>();

template <class Get>
struct TimeOf {
  WEIR_INLINE Time operator()(const auto& event) const { return to_time(detail::value_of(get, event)); }

  Get get;
};

template <class Get>
struct Descending {
  Get get;
};

template <class Get>
struct OrderTerm {
  template <class Event>
    requires std::totally_ordered<ValueOf<Get, Event>>
  std::weak_ordering operator()(const Event& a, const Event& b) const {
    const auto& left = detail::value_of(get, a);
    const auto& right = detail::value_of(get, b);
    if (sorts_before(left, right)) return std::weak_ordering::less;
    return sorts_before(right, left) ? std::weak_ordering::greater : std::weak_ordering::equivalent;
  }

  template <class Event>
  static constexpr bool kHasMark = Markable<ValueOf<Get, Event>>;
  template <class Event>
  [[nodiscard]] WEIR_INLINE Time mark([[maybe_unused]] const Event& event) const {
    if constexpr (kHasMark<Event>) {
      return mark_of(detail::value_of(get, event));
    } else {
      return 0;
    }
  }

  Get get;
};

template <class Get>
struct OrderTerm<Descending<Get>> {
  template <class Event>
    requires std::totally_ordered<ValueOf<Get, Event>>
  std::weak_ordering operator()(const Event& a, const Event& b) const {
    return OrderTerm<Get>{descending.get}(b, a);
  }

  template <class Event>
  static constexpr bool kHasMark = OrderTerm<Get>::template kHasMark<Event>;
  [[nodiscard]] WEIR_INLINE Time mark(const auto& event) const {
    return ~OrderTerm<Get>{descending.get}.mark(event);
  }

  Descending<Get> descending;
};

template <class... Terms>
struct OrderBy {
  template <class Event>
    requires(std::invocable<const OrderTerm<Terms>&, const Event&, const Event&> && ...)
  std::weak_ordering operator()(const Event& a, const Event& b) const {
    auto relation = std::weak_ordering::equivalent;
    std::apply([&](const auto&... term) { (void)(std::is_eq(relation = term(a, b)) && ...); }, terms);
    return relation;
  }

  std::tuple<OrderTerm<Terms>...> terms;
};

/// An OrderBy that knows its event, and so its marks.
template <class Event, class... Terms>
struct BoundOrder : OrderBy<Terms...> {
  static constexpr bool mark_tells_all() noexcept {
    return sizeof...(Terms) == 1 && (OrderTerm<Terms>::template kHasMark<Event> && ...);
  }
  [[nodiscard]] WEIR_INLINE Time mark(const Event& event) const {
    return std::get<0>(this->terms).mark(event);
  }
};

/// What the condition of `expr` and `expr_batch` sees.
template <class Event, class Values>
struct HeldEvents {
  std::uint64_t count;
  std::uint64_t expired;
  const Event& oldest;
  const Event& newest;
  std::int64_t oldest_time;
  std::int64_t newest_time;
  Values values;
};

template <class Predicate>
struct HeldCondition {
  bool operator()(const auto& aggregates, const auto& store, const auto& /*current*/,
                  std::uint64_t expired) const {
    const auto oldest = store.oldest().event();
    const auto newest = store.newest().event();
    const auto values = aggregates.values(store.summary());
    return predicate(HeldEvents<std::remove_const_t<decltype(oldest)>, std::remove_const_t<decltype(values)>>{
        store.size(), expired, oldest, newest, store.oldest().clock(), store.newest().clock(), values});
  }

  Predicate predicate;
};

template <class Predicate, class... Specs>
struct ExprBatchSpec {
  /// The event that meets the condition starts the next batch, instead of ending this one.
  [[nodiscard]] ExprBatchSpec exclude_trigger() const { return {name, predicate, specs, false}; }

  template <class Event>
    requires(AggregateFor<Specs, Event> && ...)
  [[nodiscard]] auto bind(const auto& times) const {
    auto aggregates = bind_aggregates<Event>(specs, times);
    return ExprBatch<HeldCondition<Predicate>, decltype(aggregates)>{
        {}, {predicate}, aggregates, includes_trigger};
  }

  const char* name;
  Predicate predicate;
  std::tuple<Specs...> specs;
  bool includes_trigger = true;
};

}  // namespace weir::detail
