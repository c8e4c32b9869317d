// Hashes and compares the host's keys by value: padding is ignored, 0.0 equals -0.0, and NaN equals NaN.
#pragma once

#include <cmath>
#include <functional>
#include <string_view>
#include <tuple>
#include <variant>

#include "weir/base/hash.hpp"
#include "weir/base/saved_value.hpp"
#include "weir/state/arena.hpp"
#include "weir/typed/getter.hpp"

namespace weir::detail {

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
concept StdHashable = requires(const T value) { std::hash<T>{}(value); } && std::equality_comparable<T>;

/// Its bytes are its value, and the host has not said otherwise with std::hash.
template <class T>
concept BytewiseKey = std::is_empty_v<T> || (std::has_unique_object_representations_v<T> &&
                                             (std::is_scalar_v<T> || !StdHashable<T>));

template <class Member, class Struct>
concept PackedInto = !std::is_pointer_v<std::decay_t<Member>> && alignof(Member) > alignof(Struct);

template <class Struct, class... Parts>
  requires(!PackedInto<Parts, Struct> && ...)
constexpr auto members_in(const Parts&... members) {
  return std::tie(members...);
}
/// No reference may be bound to those of a packed struct.
template <class Struct, class... Parts>
  requires(PackedInto<Parts, Struct> || ...)
constexpr auto members_in(Parts... members) {
  return std::make_tuple(members...);
}

template <class T>
constexpr auto members_of(const T& value) {
  if constexpr (TupleLike<T>) {
    return std::apply([](const auto&... members) { return std::tie(members...); }, value);
  } else if constexpr (!std::is_aggregate_v<T> || requires { T{{}, {}, {}, {}, {}, {}, {}}; }) {
    return std::monostate{};
  } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}}; }) {
    const auto& [a, b, c, d, e, f] = value;
    return members_in<T>(a, b, c, d, e, f);
  } else if constexpr (requires { T{{}, {}, {}, {}, {}}; }) {
    const auto& [a, b, c, d, e] = value;
    return members_in<T>(a, b, c, d, e);
  } else if constexpr (requires { T{{}, {}, {}, {}}; }) {
    const auto& [a, b, c, d] = value;
    return members_in<T>(a, b, c, d);
  } else if constexpr (requires { T{{}, {}, {}}; }) {
    const auto& [a, b, c] = value;
    return members_in<T>(a, b, c);
  } else if constexpr (requires { T{{}, {}}; }) {
    const auto& [a, b] = value;
    return members_in<T>(a, b);
  } else {
    const auto& [a] = value;
    return members_in<T>(a);
  }
}

template <class T>
constexpr bool is_key() {
  // Text that a key only points to may change or go.
  constexpr bool kBorrows =
      std::is_same_v<T, std::string_view> || std::is_same_v<T, const char*> || std::is_same_v<T, char*>;
  constexpr bool kWhole = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                          (BytewiseKey<T> && !TupleLike<T>) ||
                          (Plain<T> && std::is_class_v<T> && StdHashable<T>);
  if constexpr (kBorrows || kWhole || !Plain<T> || !std::is_class_v<T>) {
    return kWhole && !kBorrows;
  } else if constexpr (TupleLike<decltype(members_of(std::declval<T>()))>) {
    using Parts = decltype(members_of(std::declval<T>()));
    return []<class... M>(std::tuple<M...>*) {
      return (is_key<std::remove_cvref_t<M>>() && ...);
    }(static_cast<Parts*>(nullptr));
  } else {
    return false;
  }
}

template <class T>
WEIR_INLINE std::uint64_t hash_key(const T& key, std::uint64_t seed = 0) {
  if constexpr (std::is_empty_v<T>) {
    return seed;
  } else if constexpr (std::is_floating_point_v<T>) {
    const T plain = canonical(key);
    return mix_bytes(&plain, sizeof(T), seed);
  } else if constexpr (BytewiseKey<T>) {
    return mix_bytes(&key, sizeof(T), seed);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
  } else if constexpr (StdHashable<T>) {
    return mix(std::hash<T>{}(key), seed);
  } else {
    std::apply([&](const auto&... members) { ((seed = hash_key(members, seed)), ...); }, members_of(key));
    return seed;
  }
}

template <class T>
WEIR_INLINE bool same_key(const T& a, const T& b) {
  if constexpr (std::is_empty_v<T>) {
    return true;
  } else if constexpr (std::is_floating_point_v<T>) {
    return a == b || (std::isnan(a) && std::isnan(b));
  } else if constexpr (std::is_scalar_v<T> || StdHashable<T>) {
    return a == b;
  } else if constexpr (BytewiseKey<T>) {
    return std::memcmp(&a, &b, sizeof(T)) == 0;
  } else {
    const auto left = members_of(a);
    const auto right = members_of(b);
    return [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
      return (same_key(std::get<kAt>(left), std::get<kAt>(right)) && ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(left)>>{});
  }
}

/// The key of a pipeline with no `key_by`.
struct NoKey {
  std::monostate operator()(const auto& /*event*/) const noexcept { return {}; }
};

/// Several getters as one, which gives a tuple.
template <class... Gets>
struct KeyParts {
  template <class Event>
    requires(std::invocable<const Gets&, const Event&> && ...)
  auto operator()(const Event& event) const {
    return std::apply([&](const Gets&... get) { return std::make_tuple(detail::value_of(get, event)...); },
                      gets);
  }

  void each_getter(auto use) const { std::apply(use, gets); }

  std::tuple<Gets...> gets;
};

template <class First, class... Rest>
auto join_keys(First first, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return KeyParts<First, Rest...>{{std::move(first), std::move(rest)...}};
  }
}

template <class Event, class Get>
struct TypedKeys {
  using Probe = ValueOf<Get, Event>;

  WEIR_INLINE Probe probe(const Event& event) const { return detail::value_of(get, event); }
  static constexpr bool is_global() noexcept { return std::is_same_v<Get, NoKey>; }
  static Probe global() noexcept { return view(std::array<Byte, sizeof(Probe)>{}.data()); }

  static constexpr std::size_t bytes() noexcept { return kBytesOf<Probe>; }
  WEIR_INLINE static std::uint64_t hash(const Probe& key) {
    if constexpr ((std::is_integral_v<Probe> || std::is_enum_v<Probe>)&&sizeof(Probe) <= 4) {
      return mix_narrow(static_cast<std::uint32_t>(key));
    } else {
      return hash_key(key);
    }
  }
  WEIR_INLINE static bool equal(const Byte* stored, const Probe& key) { return same_key(view(stored), key); }
  WEIR_INLINE static Probe view(const Byte* stored) noexcept { return detail::load<Probe>(stored); }
  static void keep(Byte* stored, const Probe& key, Arena& /*arena*/) noexcept { store(stored, key); }
  static void drop(Byte* /*stored*/, Arena& /*arena*/) noexcept {}
  static void save(Saver& saver, const Byte* stored) { detail::save_value(saver, view(stored)); }
  static void load(Loader& loader, Byte* stored, Arena& arena) {
    Probe key = global();
    detail::load_value(loader, key, arena);
    store(stored, key);
  }

  Get get;
};

}  // namespace weir::detail
