// The one event type of branches that take several, and the way back to a branch's own.
#pragma once

#include <type_traits>
#include <variant>

#include "weir/base/bytes.hpp"

namespace weir::detail {

template <class Event>
struct KindsOf {
  using type = std::variant<Event>;
};
template <class... Kinds>
struct KindsOf<std::variant<Kinds...>> {
  using type = std::variant<Kinds...>;
};

template <class Kind, class Variant>
inline constexpr bool kIsKindOf = false;
template <class Kind, class... Kinds>
inline constexpr bool kIsKindOf<Kind, std::variant<Kinds...>> = (std::is_same_v<Kind, Kinds> || ...);

/// Appends to the first variant the kinds of the others that it lacks.
template <class Found, class... Variants>
struct AllKinds {
  using type = Found;
};
template <class... Found, class Kind, class... More, class... Variants>
struct AllKinds<std::variant<Found...>, std::variant<Kind, More...>, Variants...>
    : AllKinds<std::conditional_t<kIsKindOf<Kind, std::variant<Found...>>, std::variant<Found...>,
                                  std::variant<Found..., Kind>>,
               std::variant<More...>, Variants...> {};
template <class Found, class... Variants>
struct AllKinds<Found, std::variant<>, Variants...> : AllKinds<Found, Variants...> {};

template <class First, class... More>
struct CommonOf
    : std::conditional_t<(std::is_same_v<First, More> && ...), std::type_identity<First>,
                         AllKinds<typename KindsOf<First>::type, typename KindsOf<More>::type...>> {};
template <class... Events>
using CommonEvent = typename CommonOf<Events...>::type;

/// Calls `use` with the event as an `Own`, if it is one of that.
template <class Own, class Common>
WEIR_INLINE void as_own_event(const Common& event, auto use) {
  if constexpr (std::is_same_v<Own, Common>) {
    use(event);
  } else {
    [&]<class... Kinds>(const std::variant<Kinds...>* /*kinds*/) WEIR_INLINE_LAMBDA {
      const auto as_own = [&](const auto* kind) WEIR_INLINE_LAMBDA {
        if (kind == nullptr) return;
        const Own& own = *kind;
        use(own);
      };
      (as_own(std::get_if<Kinds>(&event)), ...);
    }(static_cast<const typename KindsOf<Own>::type*>(nullptr));
  }
}

template <class Own, class Common>
WEIR_INLINE bool is_own_event(const Common& event) noexcept {
  bool does = false;
  as_own_event<Own>(event, [&](const Own& /*own*/) WEIR_INLINE_LAMBDA { does = true; });
  return does;
}

}  // namespace weir::detail
