// Events and rows made of the host's own types.
#pragma once

#include "weir/operators/operator.hpp"
#include "weir/typed/typed_aggregates.hpp"

namespace weir::detail {

struct NoBounds {};

struct Bounds {
  std::int64_t start;
  std::int64_t end;
};

template <class Key, class Values, class Base>
struct AggregateRow : Base {
  Key key;
  Values values;
  std::uint64_t size;
  std::int64_t time;
  bool partial;
};

template <class Key, class Event, class Base>
struct EventRow : Base {
  Key key;
  Event event;
  std::int64_t time;
  Op op;
  bool last;
  bool partial;
};

template <class Event>
struct TypedEvents {
  static constexpr std::size_t bytes() noexcept { return kBytesOf<Event>; }
  static void keep(Byte* kept, const Event& event, Arena& /*arena*/) noexcept { store(kept, event); }
  static decltype(auto) view(const Byte* kept) noexcept {
    if constexpr (alignof(Event) <= 8) {
      return as<Event>(kept);
    } else {
      return detail::load<Event>(kept);
    }
  }
  static void drop(Byte* /*kept*/, Arena& /*arena*/) noexcept {}
  static void save(Saver& saver, const Byte* kept) {
    saver.put_padded(kept, std::is_empty_v<Event> ? 0 : sizeof(Event));
  }
  static void load(Loader& loader, Byte* kept, Arena& /*arena*/) { loader.read_bytes(kept, bytes()); }
};

/// With no aggregates, it makes a row of each event.
template <class EventType, class GetKey, class Aggregates, bool kBounded>
struct TypedShape {
  using Event = EventType;
  using Keys = TypedKeys<Event, GetKey>;
  using Values = decltype(std::declval<Aggregates>().values(Summary{}));
  using Base = std::conditional_t<kBounded, Bounds, NoBounds>;

  static constexpr bool kGroupRows = std::tuple_size_v<Values> != 0;
  static constexpr bool kEventRows = !kGroupRows;
  using Row = std::conditional_t<kGroupRows, AggregateRow<typename Keys::Probe, Values, Base>,
                                 EventRow<typename Keys::Probe, Event, Base>>;

  static bool selects(const Event& /*event*/) noexcept { return true; }

  WEIR_INLINE void emit_group(auto& out, const Byte* key, const Summary& summary, const RowInfo& info,
                              const Byte* /*sample*/ = nullptr) const {
    out.row(Row{bounds(info), keys.view(key), aggregates.values(summary), summary.size, time_of(info),
                info.partial});
  }

  WEIR_INLINE void emit_change(auto& out, const Byte* key, const Summary& summary, const RowInfo& info,
                               const Event* /*arriving*/) const {
    emit_group(out, key, summary, info);
  }

  void emit_event(auto& out, const Event& event, const Summary& /*summary*/, const RowInfo& info) const {
    out.row(Row{bounds(info), keys.probe(event), event, time_of(info), info.op, info.last, info.partial});
  }

  static std::int64_t time_of(const RowInfo& info) noexcept { return info.time == kDawn ? 0 : info.time; }

  static Base bounds([[maybe_unused]] const RowInfo& info) noexcept {
    if constexpr (kBounded) {
      return {info.start, info.end};
    } else {
      return {};
    }
  }

  Keys keys;
  Keys group_keys;
  Aggregates aggregates;
  TypedEvents<Event> events{};
};

}  // namespace weir::detail
