// One window on the linked store.
#pragma once

#include <utility>

#include "weir/state/leaving_order.hpp"
#include "weir/stores/held_keys.hpp"
#include "weir/stores/linked/holder.hpp"
#include "weir/totals/any_totals.hpp"

namespace weir::detail {

template <class Window>
struct TotalsOf {
  using type = Nothing;
};
template <class Window>
  requires requires { &Window::aggregates; }
struct TotalsOf<Window> {
  using type = AnyTotals<decltype(Window::aggregates)>;
};

template <class Events, class Window>
class LinkedMember final : public Member {
 public:
  LinkedMember(LinkedContext& context, Events events, Window window)
      : context_(context),
        events_(std::move(events)),
        window_(std::move(window)),
        by_key_(context.arena, window_, sizeof(void*), context.capacity.events),
        order_(make_order()),
        totals_(make_totals()),
        hook_at_(context.add_hook(kInTotalsAt)),
        state_at_(context.add_state(kTotalsAt)) {
    if constexpr (kOrdered) order_.reserve(context.capacity);
    if constexpr (kTotals) {
      const StateBytes bytes = window_.aggregates.bytes();
      sums_ = bytes.merged + bytes.running != 0;
      if (!sums_) return;
      context.add_hook(sizeof(Ticket));
      context.add_state(totals_.bytes());
      totals_.reserve(context.capacity);
    }
  }

  [[nodiscard]] Role role() const override { return Window::kRole; }
  [[nodiscard]] bool has_timers() const override { return Window::kTimers; }
  [[nodiscard]] bool starts_early() const override { return window_.starts_early(); }
  [[nodiscard]] bool releases_on_leaving() const override { return window_.releases_on_leaving(); }

  void start(Byte* state) override {
    new (state + state_at_) State();
    View store = view(state);
    if constexpr (kOrdered) order_.init(store.order());
    if constexpr (kTotals) {
      if (sums_) totals_.init(store.totals());
    }
    window_.start(store.state.window, store);
  }
  bool is_fresh(Byte* state) override {
    const View store = view(state);
    return store.size() == 0 && store.state.released == nullptr &&
           window_.is_fresh(store.state.window, store);
  }
  void destroy([[maybe_unused]] Byte* state) override {
    if constexpr (kOrdered) order_.destroy(view(state).order());
    if constexpr (kTotals) {
      if (sums_) totals_.destroy(view(state).totals());
    }
  }

  bool insert(Byte* state, Node& node, Delta& delta) override {
    View store = view(state, &delta, &node);
    if constexpr (Window::kTimers) context_.may_be_due_sooner |= !Window::kFixedDelay || store.size() == 0;
    window_.insert(store.state.window, store);
    return store.accepted;
  }
  bool holds(Node& node) const override { return hook(node).older != nullptr; }
  void take_out(Byte* state, Node& node) override {
    if (holds(node)) view(state).drop(node);
  }
  void retract(Byte* state, Node& node, Delta& delta) override {
    View store = view(state, &delta);
    store.drop(node);
    if (Window::kRole != Role::batch) delta.post_old(node);
    window_.after_retraction(store.state.window, store);
  }

  Stamp deadline(Byte* state) override { return window_.deadline(view(state).state.window, view(state)); }
  void fire(Byte* state, Delta& delta) override {
    View store = view(state, &delta);
    window_.fire(store.state.window, store);
  }

  std::optional<Stamp> stop_order(Byte* state) override {
    return window_.stop_order(view(state).state.window, view(state));
  }
  void flush(Byte* state, Delta& delta) override {
    View store = view(state, &delta);
    window_.flush(store.state.window, store);
  }

  void list_nodes(Byte* state, std::vector<Node*>& nodes) const override {
    const auto& lists = as<State>(state + state_at_);
    for (Node* node : {lists.oldest, lists.released}) {
      for (; node != nullptr; node = hook(*node).newer) nodes.push_back(node);
    }
  }

  /// Each held node has its mark and its number in the totals, where the window has those.
  void save(Saver& saver, Byte* state) override {
    const View store = view(state);
    detail::save_value(saver, store.state.window);
    if constexpr (kTotals) {
      if (sums_) totals_.save(saver, store.totals());
    }
    saver.put(store.state.released_any, store.size());
    for (Node* node = store.state.oldest; node != nullptr; node = hook(*node).newer) {
      saver.put(node->arrived.arrival);
      if constexpr (kHasMarks) saver.put(field<Time>(*node, kMarkAt));
      if constexpr (kTotals) {
        if (sums_) saver.put(totals_.number_of(field<Ticket>(*node, kInTotalsAt)));
      }
    }
    saver.put_record([&] {
      for (Node* node = store.state.released; node != nullptr; node = hook(*node).newer)
        saver.put(node->arrived.arrival);
    });
  }

  void load(Loader& loader, Byte* state, const LoadedNodes& nodes) override {
    View store = view(state);
    detail::load_value(loader, store.state.window, context_.arena);
    if constexpr (kTotals) {
      if (sums_) totals_.load(loader, store.totals());
    }
    loader.read(store.state.released_any);
    for (std::size_t left = loader.count(); left != 0; --left) {
      store.arriving = nodes.read(loader);
      const Time mark = kHasMarks ? loader.get<Time>() : 0;
      if (store.arriving == nullptr) continue;
      Loader::require(!holds(*store.arriving));
      store.link(mark);
      if constexpr (kTotals) {
        if (sums_)
          field<Ticket>(*store.arriving, kInTotalsAt) =
              totals_.ticket_for(store.totals(), loader.get<std::uint64_t>());
      }
    }
    Node* older = nullptr;
    for (Loader released = loader.record(); !released.is_done();) {
      Node* node = nodes.read(released);
      Loader::require(Window::kRole == Role::batch && node != nullptr && !holds(*node) &&
                      (older == nullptr || older->arrived.arrival < node->arrived.arrival));
      (older == nullptr ? store.state.released : hook(*older).newer) = node;
      ++node->links;
      older = node;
    }
  }

 private:
  /// A node's hooks start as zero bytes. What else the window needs follows, at the offsets below.
  struct Hook {
    Node* older;  // Null unless it is held. That of the oldest is stale, which spares a cache miss.
    Node* newer;
  };
  struct State {
    Node* oldest = nullptr;
    Node* newest = nullptr;
    std::uint64_t size = 0;
    Node* released = nullptr;  // The last batch, which is old at the next release.
    bool released_any = false;
    typename Window::State window;
  };

  struct Held {
    const LinkedMember* member;
    Node* node;

    [[nodiscard]] auto event() const { return member->events_.view(node->event()); }
    [[nodiscard]] Time mark() const noexcept { return member->template field<Time>(*node, kMarkAt); }
    [[nodiscard]] Time clock() const noexcept { return node->arrived.time; }
    [[nodiscard]] std::uint64_t arrival() const noexcept { return node->arrived.arrival; }
  };

  /// The order's record of an event is the address of its node.
  struct Ties {
    [[nodiscard]] bool matter() const noexcept { return window->breaks_ties(); }
    std::weak_ordering operator()(const Byte* a, const Byte* b) const {
      return window->break_tie(Events::view(as<Node*>(a)->event()), Events::view(as<Node*>(b)->event()));
    }

    const Window* window;
  };

  static constexpr bool kKeyed = KeyedWindow<Window>;
  static constexpr bool kOrdered = Window::kOrdered;
  static constexpr bool kHasMarks = Window::kMarks || kOrdered;
  using Order = std::conditional_t<kOrdered, LeavingOrder<Ties>, Nothing>;
  using Totals = typename TotalsOf<Window>::type;
  static constexpr bool kTotals = !std::is_same_v<Totals, Nothing>;

  static constexpr std::size_t kMarkAt = sizeof(Hook);
  static constexpr std::size_t kKeyAt = kMarkAt + (kHasMarks ? sizeof(Time) : 0);
  static constexpr std::size_t kInOrderAt = kKeyAt + (kKeyed ? kBytesOf<Index> : 0);
  static constexpr std::size_t kInTotalsAt = kInOrderAt + (kOrdered ? sizeof(Ticket) : 0);

  // A key's State is followed by the order's, and then the totals'.
  static constexpr std::size_t kTotalsAt = [] {
    if constexpr (kOrdered) return sizeof(State) + Order::bytes();
    return sizeof(State);
  }();

  struct View {
    LinkedMember& member;
    State& state;
    Delta* delta;
    Node* arriving;
    bool accepted = false;

    [[nodiscard]] Time now() const noexcept { return member.context_.now.time; }
    [[nodiscard]] std::uint64_t arrival() const noexcept { return member.context_.now.arrival; }
    [[nodiscard]] auto event() const { return Held{&member, arriving}.event(); }

    [[nodiscard]] std::uint64_t size() const noexcept { return state.size; }
    [[nodiscard]] Held oldest() const noexcept { return {&member, state.oldest}; }
    [[nodiscard]] Held newest() const noexcept { return {&member, state.newest}; }
    [[nodiscard]] Held next_to_leave() const {
      return {&member, as<Node*>(member.order_.record(order(), member.order_.next(order()).ticket))};
    }
    [[nodiscard]] bool released_any() const noexcept { return state.released_any; }
    [[nodiscard]] Byte* order() const noexcept { return reinterpret_cast<Byte*>(&state + 1); }
    [[nodiscard]] Byte* totals() const noexcept { return reinterpret_cast<Byte*>(&state) + kTotalsAt; }
    [[nodiscard]] Summary summary() const noexcept {
      return member.sums_ ? member.totals_.summary(totals()) : Summary{.size = size()};
    }

    [[nodiscard]] auto key() const { return member.by_key_.key_of(event(), member.context_.partition); }
    [[nodiscard]] std::optional<Held> same_key() const {
      Entry entry = member.by_key_.entry_of(key());
      if (entry.key == nullptr) return std::nullopt;
      return Held{&member, as<Node*>(entry.value)};
    }

    WEIR_INLINE void pass() {
      delta->post_fresh(*arriving);
      accepted = true;
    }
    WEIR_INLINE void admit(Time mark = 0) {
      hold(mark);
      pass();
    }
    void admit_and_expire() {
      pass();
      delta->post_old(*arriving);
    }
    void supersede(Held held, Time mark = 0) {
      expire(held);
      admit(mark);
    }
    WEIR_INLINE void expire(Held held) {
      drop(*held.node);
      delta->post_old(*held.node);
    }
    WEIR_INLINE void expire_oldest() { expire(oldest()); }
    WEIR_INLINE void replace_oldest() {
      admit();
      expire_oldest();
    }

    WEIR_INLINE void hold(Time mark = 0) {
      link(mark);
      if constexpr (kTotals) {
        if (member.sums_)
          member.template field<Ticket>(*arriving, kInTotalsAt) = member.totals_.add(totals(), event());
      }
    }

    WEIR_INLINE void link([[maybe_unused]] Time mark) {
      Node& node = *arriving;
      WEIR_ASSERT(!member.holds(node));
      member.hook(node) = {state.newest == nullptr ? &node : state.newest, nullptr};
      (state.newest == nullptr ? state.oldest : member.hook(*state.newest).newer) = &node;
      state.newest = &node;
      ++state.size;
      ++node.links;
      accepted = true;
      if constexpr (kHasMarks) member.template field<Time>(node, kMarkAt) = mark;
      if constexpr (kKeyed) {
        auto entry = member.by_key_.find_or_insert(key());
        store(entry.value, &node);
        member.template field<Index>(node, kKeyAt) = entry.index;
      }
      if constexpr (kOrdered) {
        member.template field<Ticket>(node, kInOrderAt) = member.order_.add(
            order(), {mark, node.arrived.arrival}, [&](Byte* record) { store(record, &node); });
      }
    }

    WEIR_INLINE void drop(Node& node) {
      WEIR_ASSERT(member.holds(node) && state.size != 0);
      if constexpr (kKeyed) member.by_key_.erase(member.template field<Index>(node, kKeyAt));
      if constexpr (kOrdered) member.order_.remove(order(), member.template field<Ticket>(node, kInOrderAt));
      if constexpr (kTotals) {
        if (member.sums_) member.totals_.remove(totals(), member.template field<Ticket>(node, kInTotalsAt));
      }
      unhook(node);
      --state.size;
      member.context_.unlink(node);
    }

    WEIR_INLINE void unhook(Node& node) {
      Node* older = std::exchange(member.hook(node).older, nullptr);
      Node* newer = member.hook(node).newer;
      if (&node != state.oldest) {
        member.hook(*older).newer = newer;
        (newer == nullptr ? state.newest : member.hook(*newer).older) = older;
        return;
      }
      state.oldest = newer;
      if (newer == nullptr) state.newest = nullptr;
      prefetch_past(newer, 0);  // It is likely to be the next to go.
      prefetch_past(newer, member.hook_at_);
    }

    /// The newest `staying` events remain pending.
    void release(std::uint64_t staying = 0) {
      for (Node* node = std::exchange(state.released, nullptr); node != nullptr;
           node = member.hook(*node).newer) {
        delta->post_old(*node);
        member.context_.unlink(*node);
      }
      const OldWanted wanted = member.context_.old_wanted;
      state.released_any = size() > staying;
      for (Node** end = &state.released; size() > staying;) {
        Node& node = *state.oldest;
        delta->post_fresh(node);
        drop(node);
        if (wanted == OldWanted::none || (wanted == OldWanted::first && state.released != nullptr)) continue;
        ++node.links;
        *end = &node;
        end = &member.hook(node).newer;
        *end = nullptr;
      }
      delta->posted = true;
    }
  };

  [[nodiscard]] Hook& hook(Node& node) const noexcept { return as<Hook>(node.at(hook_at_)); }
  template <class T>
  [[nodiscard]] T& field(Node& node, std::size_t at) const noexcept {
    return as<T>(node.at(hook_at_ + at));
  }

  View view(Byte* state, Delta* delta = nullptr, Node* arriving = nullptr) noexcept {
    return {*this, as<State>(state + state_at_), delta, arriving};
  }

  [[nodiscard]] Order make_order() const {
    if constexpr (kOrdered) {
      return Order(context_.arena, {&window_}, sizeof(void*));
    } else {
      return {};
    }
  }

  [[nodiscard]] Totals make_totals() const {
    if constexpr (kTotals) {
      return Totals(context_.arena, window_.aggregates,
                    context_.out_of_turn ? Leaving::in_any_order : Leaving::oldest_first);
    } else {
      return {};
    }
  }

  LinkedContext& context_;
  Events events_;
  Window window_;
  HeldKeys<Window> by_key_;
  Order order_;
  Totals totals_;
  std::size_t hook_at_;
  std::size_t state_at_;
  bool sums_ = false;  // The window has aggregates that need more than its size.
};

template <class Events, class Window>
std::unique_ptr<Member> make_member(LinkedContext& context, const Events& events, const Window& window) {
  return std::make_unique<LinkedMember<Events, Window>>(context, events, window);
}

}  // namespace weir::detail
