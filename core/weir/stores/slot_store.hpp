// The store for windows that choose what leaves by key or by order. Of each event it keeps what the
// aggregates need, its key and its mark.
#pragma once

#include <optional>

#include "weir/state/leaving_order.hpp"
#include "weir/stores/access.hpp"
#include "weir/stores/held_keys.hpp"
#include "weir/totals/unordered_totals.hpp"

namespace weir::detail {

/// State: the order's, if the window has one, then the totals'. A key's value is its event's ticket: in
/// the order if there is one, and otherwise in the totals.
template <class Aggregates, class Events, class Window>
class SlotStore {
  static constexpr bool kKeyed = KeyedWindow<Window>;
  static constexpr bool kOrdered = Window::kOrdered;

  /// What the order has of an event. The event itself follows, only if the window breaks ties.
  struct Record {
    Ticket in_totals;
  };
  static constexpr std::size_t kKeyAt = sizeof(Record);
  static constexpr std::size_t kEventAt = kKeyAt + (kKeyed ? kBytesOf<Index> : 0);

  struct Ties {
    [[nodiscard]] bool matter() const noexcept { return window.breaks_ties(); }
    std::weak_ordering operator()(const Byte* a, const Byte* b) const {
      return window.break_tie(Events::view(a + kEventAt), Events::view(b + kEventAt));
    }

    Window window;
  };
  using Order = LeavingOrder<Ties, Window::kTimers>;  // Times mostly come in order.
  using Totals = UnorderedTotals<Aggregates>;
  static constexpr std::size_t kTotalsAt = kOrdered ? Order::bytes() : 0;

  struct Held {
    typename Order::Entrant entrant;
    const Order& order;
    Byte* state;

    [[nodiscard]] Time mark() const noexcept { return entrant.stamp.time; }
    [[nodiscard]] std::uint64_t arrival() const noexcept { return entrant.stamp.arrival; }
    [[nodiscard]] decltype(auto) event() const {
      return Events::view(order.record(state, entrant.ticket) + kEventAt);
    }
  };

 public:
  SlotStore(Arena& arena, const Capacity& capacity, const Aggregates& aggregates, const Window& window,
            const Events& events)
      : totals(arena, aggregates),
        keys(arena, window, sizeof(Ticket), capacity.events),
        order_(arena, {window}, kEventAt + (window.breaks_ties() ? events.bytes() : 0)),
        events_(events),
        arena_(arena),
        keeps_events_(window.breaks_ties()),
        releases_on_leaving_(window.releases_on_leaving()) {
    totals.reserve(capacity);
    if constexpr (kOrdered) order_.reserve(capacity);
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return kTotalsAt + totals.bytes(); }
  void init(Byte* state) const {
    if constexpr (kOrdered) order_.init(state);
    totals.init(state + kTotalsAt);
  }
  void destroy(Byte* state) const noexcept {
    if constexpr (kOrdered) order_.destroy(state);
    totals.destroy(state + kTotalsAt);
  }

  /// An event in the order is its number in the totals, its key and then itself, where it has those.
  void save(Saver& saver, Byte* state) const {
    totals.save(saver, state + kTotalsAt);
    if constexpr (kOrdered) {
      order_.save(saver, state, [&](const Byte* record) {
        saver.put(totals.number_of(as<Record>(record).in_totals));
        if constexpr (kKeyed) keys.own_keys().save(saver, keys.at(as<Index>(record + kKeyAt)).key);
        if (keeps_events_) events_.save(saver, record + kEventAt);
      });
    }
  }

  void load(Loader& loader, Byte* state, [[maybe_unused]] Index partition) {
    totals.load(loader, state + kTotalsAt);
    if constexpr (kOrdered) {
      std::uint64_t left = Totals::size(state + kTotalsAt);
      Entry key{};
      const auto load_record = [&](Loader& saved, Byte* record) {
        new (record) Record{totals.ticket_for(state + kTotalsAt, saved.get<std::uint64_t>())};
        if constexpr (kKeyed) {
          key = keys.add_new(Scratch(keys.own_keys(), arena_).load(saved), partition);
          store(record + kKeyAt, key.index);
        }
        if (keeps_events_) events_.load(saved, record + kEventAt, arena_);
      };
      order_.load(loader, state, load_record, [&](Ticket ticket) {
        if constexpr (kKeyed) store(key.value, ticket);
        --left;
      });
      Loader::require(left == 0);
    }
  }

  /// With no order, nothing leads from a partition to its keys. A checkpoint has a number with each.
  static constexpr bool kSavesKeysApart = kKeyed && !kOrdered;
  [[nodiscard]] std::uint64_t number_of(const Entry& key) const noexcept {
    return totals.number_of(as<Ticket>(key.value));
  }
  void link_key(Byte* state, Byte* value, std::uint64_t number) const {
    store(value, totals.ticket_for(state + kTotalsAt, number));
  }
  /// In place of that, where the totals were not loaded. There must be no aggregates.
  void admit_key(Byte* state, Byte* value) const {
    store(value, totals.add(state + kTotalsAt, decltype(Events::view(nullptr)){}));
  }

  /// Fetches what an event with this key would change. Where there is an order too, few keys are held.
  static constexpr bool kFetchesHeld = kKeyed && !kOrdered;
  WEIR_INLINE void prefetch_held(const Entry& key) const noexcept { totals.prefetch(as<Ticket>(key.value)); }

  template <class Shape, class Out>
  struct View : StoreAccess<Shape, Totals, Out> {
    [[nodiscard]] std::uint64_t size() const noexcept { return Totals::size(sums()); }
    [[nodiscard]] WEIR_INLINE Held next_to_leave() const {
      return {owner.order_.next(this->state), owner.order_, this->state};
    }

    [[nodiscard]] WEIR_INLINE std::optional<Entry> same_key() const {
      Entry entry = owner.keys.entry_of(owner.keys.key_of(this->event(), partition));
      return entry.key == nullptr ? std::nullopt : std::optional(entry);
    }

    WEIR_INLINE void admit(Time mark = 0) {
      if constexpr (kKeyed) {
        auto entry = owner.keys.find_or_insert(owner.keys.key_of(this->event(), partition));
        WEIR_ASSERT(entry.inserted);
        store(entry.value, put(mark, entry.index));
      } else {
        put(mark, kNoIndex);
      }
    }
    WEIR_INLINE void admit_and_expire() noexcept { ++expired; }

    WEIR_INLINE void expire(const Held& held) {
      if constexpr (kKeyed) {
        const Index index = as<Index>(owner.order_.record(this->state, held.entrant.ticket) + kKeyAt);
        owner.keys.entries().prefetch(index);
        take(held.entrant.ticket);
        owner.keys.erase(index);
      } else {
        take(held.entrant.ticket);
      }
    }
    WEIR_INLINE void supersede(const Entry& entry, Time mark = 0) {
      take(as<Ticket>(entry.value));
      store(entry.value, put(mark, entry.index));
    }

    // These windows refuse no event, and a timer fires only when something is due.
    WEIR_INLINE void finish() const {
      this->emit(this->totals.summary(sums()));
      this->out.settle(owner.releases_on_leaving_ ? expired : this->arriving != nullptr);
    }

    /// Two steps, some time apart, that fetch what the next to leave would change.
    WEIR_INLINE void prefetch_oldest() const {
      if (size() != 0) owner.order_.prefetch_queue(this->state);
    }
    WEIR_INLINE void prefetch_its_totals() const {
      if (size() == 0) return;
      this->totals.prefetch(
          as<Record>(owner.order_.record(this->state, next_to_leave().entrant.ticket)).in_totals);
    }

    [[nodiscard]] Byte* sums() const noexcept { return this->state + kTotalsAt; }

    WEIR_INLINE Ticket put([[maybe_unused]] Time mark, [[maybe_unused]] Index its_key) const {
      Ticket in_totals = this->totals.add(sums(), this->event());
      if constexpr (kOrdered) {
        return owner.order_.add(this->state, {mark, this->arrival()}, [&](Byte* record) {
          new (record) Record{in_totals};
          if constexpr (kKeyed) store(record + kKeyAt, its_key);
          if (owner.keeps_events_) owner.events_.keep(record + kEventAt, this->event(), owner.arena_);
        });
      } else {
        return in_totals;
      }
    }

    WEIR_INLINE void take(Ticket ticket) {
      ++expired;
      if constexpr (kOrdered) {
        owner.order_.prefetch(ticket);
        Byte* record = owner.order_.record(this->state, ticket);
        Ticket in_totals = as<Record>(record).in_totals;
        this->totals.prefetch(in_totals);
        owner.order_.remove(this->state, ticket);
        if (owner.keeps_events_) owner.events_.drop(record + kEventAt, owner.arena_);
        this->totals.remove(sums(), in_totals);
      } else {
        this->totals.remove(sums(), ticket);
      }
    }

    SlotStore& owner;
    Index partition;
    std::uint64_t expired = 0;
  };

  Totals totals;
  HeldKeys<Window> keys;

 private:
  Order order_;
  Events events_;
  Arena& arena_;
  bool keeps_events_;
  bool releases_on_leaving_;
};

}  // namespace weir::detail
