// Chooses the operator for a typed pipeline, and presents the pipeline to the runtime.
#pragma once

#include "weir/operators/grid/assign_operator.hpp"
#include "weir/operators/grid/grid_operator.hpp"
#include "weir/operators/keyed/linked_body.hpp"
#include "weir/operators/keyed/on_store.hpp"
#include "weir/operators/keyed/session_body.hpp"
#include "weir/runtime/partition.hpp"
#include "weir/stores/linked/linked_member.hpp"
#include "weir/typed/steps.hpp"
#include "weir/typed/typed_shape.hpp"
#include "weir/typed/window_specs.hpp"

namespace weir::detail {

template <class Spec>
concept GridWindow = requires(const Spec spec) { spec.grid(); };

template <class Spec>
concept WindowFunction = GridWindow<Spec> || std::same_as<Spec, SessionSpec>;

template <class Spec, class Event>
concept WindowFor =
    WindowFunction<Spec> || requires(const Spec spec) { spec.template bind<Event>(GivenTime{}); };

/// Not a Grid, whose calendar would make each copy of a Job slow to compile.
template <bool kHops>
struct CheckedGrid {
  [[nodiscard]] Grid grid() const noexcept { return {step, size, offset, kHops, updates_only}; }

  Time step;
  Time size;
  Time offset;
  bool updates_only;
  Time lateness;
  bool events_may_lead = false;
};

struct CheckedSession {
  Time gap;
  Time lateness;
};

template <class Event, class Spec>
auto check_window(const Spec& spec, Time lateness, [[maybe_unused]] const auto& times) {
  if (lateness < 0) refuse("lateness", "it may not be negative");
  if constexpr (GridWindow<Spec>) {
    const Grid grid = spec.grid();
    return CheckedGrid<Spec::kHops>{grid.step, grid.size, grid.offset, grid.updates_only, lateness};
  } else if constexpr (WindowFunction<Spec>) {
    return CheckedSession{Checker{spec.name}.span(spec.gap), lateness};
  } else {
    if (lateness != 0) refuse("lateness", "only tumble, hop, cumulate and session wait for stragglers");
    return spec.template bind<Event>(times);
  }
}

template <bool kKeepsEvents, class Shape, bool kHops>
auto typed_operator(Arena& arena, const Capacity& capacity, const Shape& shape,
                    const CheckedGrid<kHops>& window) {
  if constexpr (Shape::kEventRows) {
    return AssignOperator<Shape>(arena, capacity, shape, window.grid());
  } else {
    using Op =
        std::conditional_t<kHops, GridOperator<Shape, HoppingPanes>, GridOperator<Shape, CumulatingPanes>>;
    return Op(arena, capacity, shape, window.grid(), Trail(window.lateness), window.events_may_lead);
  }
}

template <bool kKeepsEvents, class Shape>
auto typed_operator(Arena& arena, const Capacity& capacity, const Shape& shape,
                    const CheckedSession& window) {
  return SessionOperator<Shape>(arena, capacity, shape, window.gap, window.lateness);
}

template <bool kKeepsEvents, class Shape, std::derived_from<WindowBase> Window>
auto typed_operator(Arena& arena, const Capacity& capacity, const Shape& shape, const Window& window) {
  constexpr StoreFacts kFacts{.window = kFactsOf<Window>,
                              .merges = decltype(Shape::aggregates)::bytes().merged != 0,
                              .shows_held_events = Shape::kEventRows,
                              .snapshots = kKeepsEvents};
  if constexpr (choose_store(kFacts).kind == StoreKind::linked) {
    SelectRules rules{.rows_per = Shape::kGroupRows ? RowsPer::group : RowsPer::event,
                      .removes = Shape::kEventRows,
                      .rows_for_empty = true,
                      .group_is_partition = true,
                      .leaving = Window::kLeaving};
    if constexpr (store_but_for_snapshots(kFacts) == StoreKind::laps) rules.length = window.most_held();
    return LinkedOperator<Shape>(arena, capacity, shape, rules, [&](LinkedContext& context) {
      return make_member(context, shape.events, window);
    });
  } else {
    return operator_on<choose_store(kFacts).kind>(arena, capacity, shape, window);
  }
}

template <class Shape, class Window, class GetTime, class Filter, bool kKeepsEvents>
struct TypedJob : NoCargo {
  using Event = typename Shape::Event;
  using Row = typename Shape::Row;
  static constexpr bool kDataWindow = std::derived_from<Window, WindowBase>;

  using Operator = decltype(typed_operator<kKeepsEvents>(std::declval<Arena&>(), Capacity{},
                                                         std::declval<Shape>(), std::declval<Window>()));
  Operator make_operator(Arena& arena, const Capacity& capacity) const {
    return typed_operator<kKeepsEvents>(arena, capacity, shape, window);
  }
  [[nodiscard]] std::string name() const { return window_name; }
  [[nodiscard]] const std::string& description() const noexcept { return steps; }

  static constexpr Timing timing() noexcept {
    if constexpr (!std::is_same_v<GetTime, Absent>) {
      return Timing::field;
    } else if constexpr (kDataWindow) {
      return kNeedsClock<Window> ? Timing::system : Timing::none;
    } else {
      return Timing::system;
    }
  }

  [[nodiscard]] WEIR_INLINE Time time_of([[maybe_unused]] const Event& event) const {
    if constexpr (timing() == Timing::field) {
      return to_time(detail::value_of(get_time, event));
    } else {
      return kDawn;
    }
  }

  [[nodiscard]] WEIR_INLINE bool passes([[maybe_unused]] const Event& event) const {
    if constexpr (std::is_same_v<Filter, Absent>) {
      return true;
    } else {
      return static_cast<bool>(detail::value_of(filter, event));
    }
  }

  [[nodiscard]] std::uint64_t hash(const Event& event) const {
    return shape.keys.hash(shape.keys.probe(event));
  }

  [[nodiscard]] bool starts_early() const noexcept {
    if constexpr (kDataWindow && Shape::Keys::is_global()) {
      return window.starts_early();
    } else {
      return false;
    }
  }
  static constexpr bool clock_moves_last() noexcept { return std::is_same_v<Window, CheckedSession>; }

  struct EventParcel {
    Time time = 0;
    Uninitialized<Event> event;
  };
  static void pack_event(EventParcel& parcel, const Event& event, Time time, Byte* /*cargo*/) noexcept {
    parcel.time = time;
    parcel.event.assign(event);
  }
  static const Event& unpack_event(const EventParcel& parcel) noexcept { return parcel.event.value; }
  static Time unpack_time(const EventParcel& parcel) noexcept { return parcel.time; }

  union RowParcel {
    RowParcel() noexcept : row() {}
    Uninitialized<Row> row;
    Uninitialized<Event> late;
  };
  static void pack_row(RowParcel& parcel, const Row& row, Byte* /*cargo*/) noexcept {
    parcel.row.assign(row);
  }
  static const Row& unpack_row(const RowParcel& parcel) noexcept { return parcel.row.value; }
  static void pack_late(RowParcel& parcel, const Event& event, Byte* /*cargo*/) noexcept {
    parcel.late.assign(event);
  }
  static const Event& unpack_late(const RowParcel& parcel) noexcept { return parcel.late.value; }

  Shape shape;
  Window window;
  GetTime get_time;
  Filter filter;
  const char* window_name;
  std::string steps;
};

template <class Event, class Sink, class OnLate, class OnSnapshot>
struct TypedSinks {
  WEIR_INLINE void row(const auto& result) { sink(result); }

  void late([[maybe_unused]] const Event& event, Time /*clock*/) {
    if constexpr (!std::is_same_v<OnLate, Absent>) on_late(event);
  }

  static constexpr bool shows_held() noexcept { return !std::is_same_v<OnSnapshot, Absent>; }
  void held([[maybe_unused]] const Byte* event, Time /*clock*/) {
    if constexpr (shows_held()) on_snapshot(load<Event>(event));
  }

  Sink sink;
  OnLate on_late;
  OnSnapshot on_snapshot;
};

}  // namespace weir::detail
