// One window on the linked store.
#pragma once

#include <utility>

#include "weir/state/avl_tree.hpp"
#include "weir/stores/linked/holder.hpp"
#include "weir/totals/any_totals.hpp"

namespace weir::detail {

template <class Window>
struct KeyIndexOf {
  using type = Nothing;
};
template <class Window>
  requires requires { &Window::keys; }
struct KeyIndexOf<Window> {
  using type = KeyTable<ScopedKeys<decltype(Window::keys)>>;
};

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
        by_key_(make_key_index()),
        totals_(make_totals()),
        hook_at_(context.add_hook(sizeof(Hook) + (kSorted ? sizeof(Sorted) : 0))),
        state_at_(context.add_state(sizeof(State))) {
    if constexpr (kTotals) {
      context.add_state(totals_.bytes());
      totals_.reserve(context.capacity);
    }
  }

  [[nodiscard]] Role role() const override { return Window::kRole; }
  [[nodiscard]] bool starts_early() const override { return window_.starts_early(); }
  [[nodiscard]] bool releases_on_leaving() const override { return window_.releases_on_leaving(); }

  void start(Byte* state) override {
    new (state + state_at_) State();
    View store = view(state);
    if constexpr (kTotals) totals_.init(store.totals());
    window_.start(store.state.window, store);
  }
  bool is_fresh(Byte* state) override {
    const View store = view(state);
    return store.size() == 0 && store.state.released == nullptr &&
           window_.is_fresh(store.state.window, store);
  }
  void destroy([[maybe_unused]] Byte* state) override {
    if constexpr (kTotals) totals_.destroy(view(state).totals());
  }

  bool insert(Byte* state, Node& node, Delta& delta) override {
    View store = view(state, &delta, &node);
    window_.insert(store.state.window, store);
    return store.accepted;
  }
  bool holds(Node& node) const override { return hook(node).held; }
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

 private:
  /// A node's hooks start as zero bytes.
  struct Hook {
    Node* older;
    Node* newer;
    Time mark;
    MergeNode* leaf;
    Index key;
    bool held;
  };
  struct Sorted : AvlLinks<Sorted> {
    Node* node;
  };
  struct State {
    Node* oldest = nullptr;
    Node* newest = nullptr;
    std::uint64_t size = 0;
    Node* released = nullptr;  // The last batch, which is old at the next release.
    Sorted* sorted = nullptr;
    bool released_any = false;
    typename Window::State window;
  };

  struct Held {
    const LinkedMember* member;
    Node* node;

    [[nodiscard]] auto event() const { return member->events_.view(node->event()); }
    [[nodiscard]] Time mark() const noexcept { return member->hook(*node).mark; }
    [[nodiscard]] Time clock() const noexcept { return node->arrived.time; }
    [[nodiscard]] std::uint64_t arrival() const noexcept { return node->arrived.arrival; }
  };

  using KeyIndex = typename KeyIndexOf<Window>::type;
  using Totals = typename TotalsOf<Window>::type;
  static constexpr bool kKeyed = !std::is_same_v<KeyIndex, Nothing>;
  static constexpr bool kTotals = !std::is_same_v<Totals, Nothing>;
  static constexpr bool kSorted = requires(const Window window, Held held) { window.before(held, held); };

  struct SortRules {
    const LinkedMember* member;
    [[nodiscard]] bool before(const Sorted& a, const Sorted& b) const {
      return member->window_.before(Held{member, a.node}, Held{member, b.node});
    }
    static void summarise(Sorted& /*sorted*/) noexcept {}
  };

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
    [[nodiscard]] Held first_in_order() const noexcept { return {&member, first_of(state.sorted)->node}; }
    [[nodiscard]] Held last_in_order() const noexcept { return {&member, last_of(state.sorted)->node}; }
    [[nodiscard]] bool released_any() const noexcept { return state.released_any; }
    [[nodiscard]] Byte* totals() const noexcept { return reinterpret_cast<Byte*>(&state + 1); }
    [[nodiscard]] Summary summary() const noexcept { return member.totals_.summary(totals()); }

    [[nodiscard]] std::optional<Held> same_key() const {
      const Index index = member.by_key_.find(member.key_of(event()));
      if (index == kNoIndex) return std::nullopt;
      return Held{&member, as<Node*>(member.by_key_.at(index).value)};
    }

    void pass() {
      delta->post_fresh(*arriving);
      accepted = true;
    }
    void admit(Time mark = 0) {
      hold(mark);
      pass();
    }
    void expire(Held held) {
      drop(*held.node);
      delta->post_old(*held.node);
    }
    void expire_oldest() { expire(oldest()); }
    void replace_oldest() {
      admit();
      expire_oldest();
    }

    void hold(Time mark = 0) {
      Hook& hook = member.hook(*arriving);
      hook = {state.newest, nullptr, mark, nullptr, kNoIndex, true};
      (state.newest == nullptr ? state.oldest : member.hook(*state.newest).newer) = arriving;
      state.newest = arriving;
      ++state.size;
      ++arriving->links;
      accepted = true;
      if constexpr (kKeyed) {
        const auto entry = member.by_key_.find_or_insert(member.key_of(event()));
        store(entry.value, arriving);
        hook.key = entry.index;
      }
      if constexpr (kSorted)
        state.sorted = member.order().insert(state.sorted, new (&hook + 1) Sorted{{}, arriving});
      if constexpr (kTotals) hook.leaf = member.totals_.add(totals(), event());
    }

    void drop(Node& node) {
      Hook& hook = member.hook(node);
      if constexpr (kKeyed) member.by_key_.erase(hook.key);
      if constexpr (kSorted)
        state.sorted = member.order().erase(state.sorted, reinterpret_cast<Sorted*>(&hook + 1));
      if constexpr (kTotals) member.totals_.remove(totals(), hook.leaf);
      (hook.older == nullptr ? state.oldest : member.hook(*hook.older).newer) = hook.newer;
      (hook.newer == nullptr ? state.newest : member.hook(*hook.newer).older) = hook.older;
      hook.held = false;
      --state.size;
      member.context_.unlink(node);
    }

    /// The newest `staying` events remain pending.
    void release(std::uint64_t staying = 0) {
      for (Node* node = std::exchange(state.released, nullptr); node != nullptr;
           node = member.hook(*node).newer) {
        delta->post_old(*node);
        member.context_.unlink(*node);
      }
      state.released_any = size() > staying;
      for (Node** end = &state.released; size() > staying;) {
        Node& node = *state.oldest;
        delta->post_fresh(node);
        drop(node);
        if (!member.context_.wants_old) continue;
        ++node.links;
        *end = &node;
        end = &member.hook(node).newer;
        *end = nullptr;
      }
      delta->posted = true;
    }
  };

  [[nodiscard]] Hook& hook(Node& node) const noexcept { return as<Hook>(node.at(hook_at_)); }
  [[nodiscard]] Avl<Sorted, SortRules> order() const noexcept { return {{this}}; }

  View view(Byte* state, Delta* delta = nullptr, Node* arriving = nullptr) noexcept {
    return {*this, as<State>(state + state_at_), delta, arriving};
  }

  [[nodiscard]] auto key_of(const auto& event) const {
    return typename KeyIndex::Probe{window_.keys.probe(event), context_.partition};
  }

  [[nodiscard]] KeyIndex make_key_index() const {
    if constexpr (kKeyed) {
      return KeyIndex(context_.arena, {window_.keys}, sizeof(void*), context_.capacity.events);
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
  KeyIndex by_key_;
  Totals totals_;
  std::size_t hook_at_;
  std::size_t state_at_;
};

template <class Events, class Window>
std::unique_ptr<Member> make_member(LinkedContext& context, const Events& events, const Window& window) {
  return std::make_unique<LinkedMember<Events, Window>>(context, events, window);
}

}  // namespace weir::detail
