// Makes a kernel of an aggregate that the host wrote.
#pragma once

#include <array>

#include "weir/aggregates/kernel.hpp"

namespace weir {

/// `lift` gives the state of one event. `merge(older, newer)` must be associative. `result` is never
/// called for an empty window. The state must be trivially copyable.
///
/// An aggregate may also have `unmerge(whole, part)`, which makes sliding cheaper. It must be exact,
/// as it is for integers and is not for floating point, and `merge` must then be commutative too.
template <class A, class Event>
concept Aggregate = requires(const A aggregate, const Event event) {
  { aggregate.lift(event) } -> detail::Plain;
  {
    aggregate.merge(aggregate.lift(event), aggregate.lift(event))
  } -> std::same_as<decltype(aggregate.lift(event))>;
  { aggregate.result(aggregate.lift(event)) } -> detail::Plain;
};

namespace detail {

template <class Host, class Event>
struct HostMerging {
  using Value = decltype(std::declval<const Host&>().lift(std::declval<const Event&>()));
  using Item = std::array<Byte, sizeof(Value)>;  // Bytes, since the host's type may have any alignment.
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.count, self.value); }

    std::uint64_t count = 0;
    Item value{};
  };

  static State identity() noexcept { return {}; }
  [[nodiscard]] State lift(const Event& event, Time /*time*/) const { return {1, pack(host.lift(event))}; }
  [[nodiscard]] State merge(const State& a, const State& b) const {
    if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
    return {a.count + b.count, pack(host.merge(unpack(a), unpack(b)))};
  }
  [[nodiscard]] auto result(const State& state, std::uint64_t /*count*/) const {
    using Result = std::optional<decltype(host.result(unpack(state)))>;
    return state.count == 0 ? Result() : Result(host.result(unpack(state)));
  }

  static Value unpack(const State& state) noexcept { return load<Value>(state.value.data()); }
  static Item pack(const Value& value) noexcept {
    Item item{};
    store(item.data(), value);
    return item;
  }

  Host host;
};

template <class Host, class Event>
struct HostRunning : HostMerging<Host, Event> {
  using Base = HostMerging<Host, Event>;
  using typename Base::Item;
  using typename Base::State;

  [[nodiscard]] Item lift(const Event& event) const { return Base::lift(event, 0).value; }
  void add(State& state, const Item& item, Arena& arena) const { merge_in(state, {1, item}, arena); }
  void remove(State& state, const Item& item, Arena& arena) const { unmerge(state, {1, item}, arena); }
  void merge_in(State& state, const State& other, Arena& /*arena*/) const {
    state = this->merge(state, other);
  }
  void unmerge(State& state, const State& other, Arena& /*arena*/) const {
    if (other.count == 0) return;
    state = {state.count - other.count,
             Base::pack(this->host.unmerge(Base::unpack(state), Base::unpack(other)))};
  }
  static void clear(State& /*state*/, Arena& /*arena*/) noexcept {}
};

template <class Event, class Host>
auto host_kernel(const Host& host) {
  if constexpr (requires(const Event event) { host.unmerge(host.lift(event), host.lift(event)); }) {
    return HostRunning<Host, Event>{{host}};
  } else {
    return HostMerging<Host, Event>{host};
  }
}

}  // namespace detail
}  // namespace weir
