// Exact amounts, such as a price that is kept as a whole number of ticks.
#pragma once

#include <compare>
#include <type_traits>

#include "weir/base/units.hpp"
#include "weir/typed/getter.hpp"

namespace weir {

/// Stands for `units / 10^kScale`. `Units` is std::int64_t, for up to 18 digits, or __int128, for 38.
template <int kScale, class Units = std::int64_t>
struct Decimal {
  static_assert(std::is_same_v<Units, std::int64_t> || std::is_same_v<Units, detail::Int128>,
                "Decimal: the units must be std::int64_t or __int128");
  static_assert(kScale >= 0 && kScale <= (sizeof(Units) == 8 ? detail::kNarrowDigits : detail::kWideDigits),
                "Decimal: the scale must be from 0 to 18, or to 38 for __int128");
  static constexpr int scale = kScale;

  /// The nearest.
  explicit operator double() const noexcept { return detail::nearest_double(units, kScale); }
  friend constexpr auto operator<=>(const Decimal&, const Decimal&) = default;

  Units units = 0;
};

namespace detail {

template <class T>
inline constexpr bool kIsDecimal = false;
template <int kScale, class Units>
inline constexpr bool kIsDecimal<Decimal<kScale, Units>> = true;

template <class T>
concept Integer128 = std::is_same_v<T, Int128>;

template <int kScale, class Get>
struct AsDecimal {
  template <class Event, class Given = ValueOf<Get, Event>>
    requires std::is_integral_v<Given> || Integer128<Given>
  auto operator()(const Event& event) const {
    constexpr bool kFits = sizeof(Given) < 8 || (sizeof(Given) == 8 && std::is_signed_v<Given>);
    using Units = std::conditional_t<kFits && kScale <= kNarrowDigits, std::int64_t, Int128>;
    return Decimal<kScale, Units>{detail::value_of(get, event)};
  }

  Get get;
};

}  // namespace detail

/// Names an integer field as a Decimal, wherever a member pointer can stand: `decimal<4>(&Trade::px)`.
template <int kScale, class Get>
constexpr auto decimal(Get get) {
  return detail::AsDecimal<kScale, Get>{get};
}

}  // namespace weir
