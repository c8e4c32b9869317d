// SESSION: each key has its own open windows, which an event can extend or bridge.
#pragma once

#include <algorithm>
#include <optional>

#include "weir/operators/keyed/keyed_operator.hpp"
#include "weir/state/avl_tree.hpp"
#include "weir/totals/fold_totals.hpp"

namespace weir::detail {

/// The event must come before the clock moves: it keeps open a session that ends at its own time.
/// Entry: the root of a tree of the key's sessions, which neither overlap nor touch.
template <class Shape>
class SessionBody {
 public:
  using Event = typename Shape::Event;
  static constexpr bool kTimers = true;
  static constexpr bool kFixedDelay = false;
  static constexpr bool kFolds = false;
  static constexpr bool kShortcut = false;
  static constexpr bool kRetracts = false;

  SessionBody(Arena& arena, const Capacity& capacity, Shape given_shape, Time gap, Time lateness)
      : shape(std::move(given_shape)),
        fold_(arena, shape.aggregates),
        gap_(gap),
        lateness_(lateness),
        arena_(arena) {
    fold_.reserve(capacity);
    arena.reserve(lateness == 0 ? capacity.keys + 1 : std::max(capacity.keys, capacity.events),
                  session_bytes());
  }

  static std::size_t state_bytes() noexcept { return sizeof(void*); }
  static bool starts_early() noexcept { return false; }
  static void start(const Turn& turn) noexcept { root(turn) = nullptr; }
  static bool is_fresh(const Turn& turn) noexcept { return root(turn) == nullptr; }
  static void destroy(const Turn& /*turn*/) noexcept {}

  void insert(const Turn& turn, const Event& event, Time time, auto& out) {
    const Time end = plus(time, gap_);
    Session* session = last_where(root(turn), [&](const Session& other) { return other.start <= end; });
    if (session == nullptr || session->end < time) {
      if (plus(end, lateness_) <= turn.now.time) {
        out.late(event, turn.now.time);
        return out.settle(1);
      }
      session = new (arena_.take(session_bytes())) Session{{}, time, end, turn.now.arrival};
      fold_.init(session->totals());
      root(turn) = Tree{}.insert(root(turn), session);
    } else if (time < session->start) {
      session = extend_back(turn, session, time);
    }
    session->end = std::max(session->end, end);
    fold_.add(session->totals(), event, time);
  }

  [[nodiscard]] Stamp deadline(const Turn& turn) const noexcept {
    const auto order = stop_order(turn);
    return order ? Stamp{plus(order->time, lateness_), order->arrival} : Stamp{};
  }

  void fire(const Turn& turn, auto& out) {
    Session* session = first_of(root(turn));
    shape.emit_group(out, turn.entry.key, fold_.summary(session->totals()),
                     RowInfo{turn.now.time, turn.partial, session->start, session->end});
    out.settle(fold_.size(session->totals()));
    fold_.destroy(session->totals());
    remove(turn, session);
  }

  static std::optional<Stamp> stop_order(const Turn& turn) noexcept {
    if (root(turn) == nullptr) return std::nullopt;
    const Session* first = first_of(root(turn));
    return Stamp{first->end, first->oldest};
  }
  void flush(const Turn& turn, auto& out) { fire(turn, out); }

  /// The newest, unless it has ended and only waits for stragglers.
  void show(const Turn& turn, auto& out) {
    Session* session = last_where(root(turn), [](const Session& /*any*/) { return true; });
    if (session == nullptr || session->end <= turn.now.time) return;
    shape.emit_group(out, turn.entry.key, fold_.summary(session->totals()),
                     RowInfo{turn.now.time, false, session->start, session->end});
  }

  void save(Saver& saver, const Entry& entry) const {
    for_each_of(root({entry, {}}), [&](Session& session) {
      saver.put(session.start, session.end, session.oldest);
      fold_.save(saver, session.totals());
    });
  }
  void load(Loader& record, const Turn& turn, const Resuming& /*from*/) {
    for (Session* before = nullptr; !record.is_done();) {
      auto* session = new (arena_.take(session_bytes())) Session();
      record.read(session->start, session->end, session->oldest);
      Loader::require(session->start <= session->end && (before == nullptr || before->end < session->start));
      fold_.load(record, session->totals());
      root(turn) = Tree{}.insert(root(turn), before = session);
    }
  }

  Shape shape;

 private:
  /// Followed by its totals.
  struct Session : AvlLinks<Session> {
    Time start;
    Time end;
    std::uint64_t oldest;  // The arrival number of its first event.

    Byte* totals() noexcept { return reinterpret_cast<Byte*>(this + 1); }
  };
  struct ByStart {
    static bool before(const Session& a, const Session& b) noexcept { return a.start < b.start; }
    static void summarise(Session& /*session*/) noexcept {}
  };
  using Tree = Avl<Session, ByStart>;

  static Session*& root(const Turn& turn) noexcept { return as<Session*>(turn.entry.value); }
  [[nodiscard]] std::size_t session_bytes() const noexcept { return sizeof(Session) + fold_.bytes(); }

  /// Takes the session back to `time`, which may bridge it to the one before. Returns what is left.
  Session* extend_back(const Turn& turn, Session* session, Time time) {
    Session* before =
        last_where(root(turn), [&](const Session& other) { return other.start < session->start; });
    if (before == nullptr || before->end < time) {
      session->start = time;
      return session;
    }
    before->end = session->end;
    before->oldest = std::min(before->oldest, session->oldest);
    fold_.absorb(before->totals(), session->totals());
    remove(turn, session);
    return before;
  }

  void remove(const Turn& turn, Session* session) {
    root(turn) = Tree{}.erase(root(turn), session);
    arena_.give(session, session_bytes());
  }

  FoldTotals<decltype(Shape::aggregates)> fold_;
  Time gap_;
  Time lateness_;
  Arena& arena_;
};

template <class Shape>
using SessionOperator = KeyedOperator<SessionBody<Shape>>;

}  // namespace weir::detail
