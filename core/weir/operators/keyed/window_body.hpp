// A window on a store that keeps no whole events, and gives one row for each change.
#pragma once

#include <utility>

#include "weir/operators/keyed/keyed_operator.hpp"
#include "weir/stores/access.hpp"
#include "weir/windows/window.hpp"

namespace weir::detail {

/// For a look at a key that emits nothing.
struct NoOutput {};

/// Entry: the window's State, then the store's.
template <class Shape, class Window, class Store>
class WindowBody {
 public:
  using Event = typename Shape::Event;
  static constexpr bool kTimers = Window::kTimers;
  static constexpr bool kFixedDelay = Window::kFixedDelay;
  static constexpr bool kFolds = Window::kRole == Role::batch && !Window::kMarks;
  static constexpr bool kShortcut = kFolds || requires { &Store::has_shortcut; };
  static constexpr bool kRetracts = false;
  static constexpr bool kSavesKeysApart = requires { requires Store::kSavesKeysApart; };

  WindowBody(Arena& arena, const Capacity& capacity, Shape given_shape, Window window,
             const auto&... for_store)
      : shape(std::move(given_shape)),
        window_(std::move(window)),
        store_(arena, capacity, shape.aggregates, window_, for_store...) {}

  [[nodiscard]] std::size_t state_bytes() const noexcept { return kBytesOf<State> + store_.bytes(); }
  [[nodiscard]] bool starts_early() const noexcept { return window_.starts_early(); }

  WEIR_INLINE void start(const Turn& turn) {
    if constexpr (!std::is_empty_v<State>) new (turn.entry.value) State();
    store_.init(stored(turn));
    auto store = look(turn);
    window_.start(state(turn), store);
  }
  WEIR_INLINE void destroy(const Turn& turn) noexcept { store_.destroy(stored(turn)); }

  WEIR_INLINE void insert(const Turn& turn, const Event& event, Time /*time*/, auto& out) {
    auto store = view(turn, out, &event);
    window_.insert(state(turn), store);
    store.finish();
  }

  WEIR_INLINE bool has_shortcut(const Turn& turn) {
    if constexpr (kFolds) {
      // A batch's first event has none: the store notes its arrival.
      return look(turn).size() != 0 && window_.just_holds(state(turn), look(turn));
    } else {
      return Store::has_shortcut(stored(turn));
    }
  }
  WEIR_INLINE static void prefetch_shortcut(const Turn& turn) { Store::prefetch_shortcut(stored(turn)); }
  WEIR_INLINE void take_shortcut(const Turn& turn, const Event& event, auto& out) {
    view(turn, out, &event).take_shortcut();
  }
  WEIR_INLINE Byte* totals_of(const Turn& turn) { return look(turn).sums(); }
  [[nodiscard]] const auto& totals() const noexcept { return store_.totals; }

  WEIR_INLINE void fire(const Turn& turn, auto& out) {
    auto store = view(turn, out, nullptr);
    window_.fire(state(turn), store);
    store.finish();
  }
  void flush(const Turn& turn, auto& out) {
    auto store = view(turn, out, nullptr);
    window_.flush(state(turn), store);
    store.finish();
  }

  void show(const Turn& turn, auto& out) {
    auto store = view(turn, out, nullptr);
    if (store.size() == 0) return;
    if constexpr (requires { store.sums(); }) {
      store.emit(store_.totals.summary(store.sums()));
    } else {
      store.emit(store_.totals.summary(stored(turn)));
    }
  }

  WEIR_INLINE Stamp deadline(const Turn& turn) { return window_.deadline(state(turn), look(turn)); }
  std::optional<Stamp> stop_order(const Turn& turn) { return window_.stop_order(state(turn), look(turn)); }
  WEIR_INLINE Time newest_mark(const Turn& turn) { return look(turn).newest().mark(); }
  WEIR_INLINE void prefetch_oldest(const Turn& turn) { look(turn).prefetch_oldest(); }
  WEIR_INLINE void prefetch_its_totals(const Turn& turn) { look(turn).prefetch_its_totals(); }
  [[nodiscard]] WEIR_INLINE Time own_due(const Event& event) const
    requires requires(const Window window) { window.own_due(event); }
  {
    return window_.own_due(event);
  }
  WEIR_INLINE bool is_fresh(const Turn& turn) {
    return look(turn).size() == 0 && window_.is_fresh(state(turn), look(turn));
  }

  [[nodiscard]] const auto& held_keys() const noexcept
    requires KeyedWindow<Window>
  {
    return store_.keys;
  }
  /// Fetches what the event would supersede.
  WEIR_INLINE void prefetch_held([[maybe_unused]] const Event& event,
                                 [[maybe_unused]] Index partition) const {
    if constexpr (requires { requires Store::kFetchesHeld; }) {
      Entry entry = store_.keys.entry_of(store_.keys.key_of(event, partition));
      if (entry.key != nullptr) store_.prefetch_held(entry);
    }
  }

  void save(Saver& saver, const Entry& entry) const {
    detail::save_value(saver, state({entry, {}}));
    store_.save(saver, stored({entry, {}}));
  }
  void load(Loader& record, const Turn& turn, const Resuming& from) {
    if (has_split_windows(shape)) {
      WEIR_ASSERT(kSavesKeysApart && shape.aggregates.bytes().merged + shape.aggregates.bytes().running == 0);
      record = Loader({});  // Its held keys say it all.
      return;
    }
    detail::load_value(record, state(turn), from.arena);
    store_.load(record, stored(turn), turn.entry.index);
  }

  /// Each has its partition, then itself, then the store's number.
  void save_held_keys(Saver& saver, const Ordinals& partitions) const {
    const Ordinals held = store_.keys.ordinals();
    saver.put(store_.keys.size());
    for (Index index = 0; index < held.end(); ++index) {
      if (held[index] == kNoIndex) continue;
      const Entry key = store_.keys.at(index);
      saver.put(partitions[static_cast<Index>(store_.keys.keys().view(key.key).scope)]);
      store_.keys.own_keys().save(saver, key.key);
      saver.put(store_.number_of(key));
    }
  }
  void load_held_keys(Loader& loader, const Placements& placed, const auto& partitions,
                      const Resuming& from) {
    const auto& keys = store_.keys.own_keys();
    Scratch scratch(keys, from.arena);
    for (std::size_t left = loader.count(); left != 0; --left) {
      const Index index = placed.read(loader);
      const Byte* key = scratch.load(loader);
      const auto number = loader.get<std::uint64_t>();
      if (index == kNoIndex) continue;
      const Turn turn{partitions.at(index), {}};
      if (!has_split_windows(shape)) {
        store_.link_key(stored(turn), store_.keys.add_new(key, index).value, number);
      } else if constexpr (HasRoute<Shape>) {
        if (from.share.has(shape.route.hash_of_keys(shape.keys, turn.entry.key, keys, key)))
          store_.admit_key(stored(turn), store_.keys.add_new(key, index).value);
      }
    }
  }

  Shape shape;

 private:
  using State = typename Window::State;

  static State& state(const Turn& turn) noexcept { return as<State>(turn.entry.value); }
  static Byte* stored(const Turn& turn) noexcept { return turn.entry.value + kBytesOf<State>; }

  template <class Out>
  WEIR_INLINE auto view(const Turn& turn, Out& out, const Event* event) {
    using View = typename Store::template View<Shape, Out>;
    if constexpr (requires(View made) { made.owner; }) {
      return make_view<View>(turn, out, event, store_, turn.entry.index);
    } else {
      return make_view<View>(turn, out, event);
    }
  }
  template <class View>
  WEIR_INLINE View make_view(const Turn& turn, auto& out, const Event* event, auto&... more) {
    using Access = StoreAccess<Shape, decltype(store_.totals), std::remove_reference_t<decltype(out)>>;
    return View{{Access{shape, store_.totals, turn.entry.key, turn.now.time, turn.now.arrival, turn.partial,
                        stored(turn), out, event}},
                more...};
  }
  WEIR_INLINE auto look(const Turn& turn) { return view(turn, no_output_, nullptr); }

  Window window_;
  Store store_;
  NoOutput no_output_;
};

}  // namespace weir::detail
