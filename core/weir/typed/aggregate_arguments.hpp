// Says which argument of `aggregate` is wrong. A static_assert cannot format a number, so each has its own.
#pragma once

#include "weir/typed/typed_aggregates.hpp"

namespace weir::detail {

/// Counts from 1. It is 0 if all are aggregates that suit the event.
template <class Event, class... Specs>
constexpr std::size_t first_wrong_aggregate() noexcept {
  std::size_t place = 0;
  return ((++place, AggregateFor<Specs, Event>)&&...) ? 0 : place;
}

template <std::size_t kWrongArgument>
constexpr void refuse_aggregate() noexcept {
#define WEIR_REFUSE_IF(wrong, which)                                                                \
  static_assert(!(wrong),                                                                           \
                "aggregate: each must be one of weir's, on a value of the event that suits it, or " \
                "have lift, merge and result; argument " which " is wrong")
#define WEIR_REFUSE(place) WEIR_REFUSE_IF(kWrongArgument == (place), #place)
  WEIR_REFUSE(1);
  WEIR_REFUSE(2);
  WEIR_REFUSE(3);
  WEIR_REFUSE(4);
  WEIR_REFUSE(5);
  WEIR_REFUSE(6);
  WEIR_REFUSE(7);
  WEIR_REFUSE(8);
  WEIR_REFUSE(9);
  WEIR_REFUSE(10);
  WEIR_REFUSE(11);
  WEIR_REFUSE(12);
  WEIR_REFUSE_IF(kWrongArgument > 12, "kWrongArgument");  // The compiler shows its value.
#undef WEIR_REFUSE
#undef WEIR_REFUSE_IF
}

}  // namespace weir::detail
