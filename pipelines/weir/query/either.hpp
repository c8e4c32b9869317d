// The fields of a variant, from those of its alternatives.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "weir/query/fields.hpp"

namespace weir {
namespace detail {

struct Alternative {
  EventFields fields;
  const void* (*held_in)(const void* variant);  ///< Null if the variant holds another.
  void (*become)(void* variant);
};

HostFields fields_of_either(std::vector<Alternative> alternatives, std::size_t event_bytes);

template <class Variant, std::size_t kAt>
Alternative alternative_of(const EventFields& fields) {
  return {
      fields,
      [](const void* event) -> const void* { return std::get_if<kAt>(static_cast<const Variant*>(event)); },
      [](void* event) { static_cast<Variant*>(event)->template emplace<kAt>(); }};
}

}  // namespace detail

/// For recording and replaying an engine that takes several types of event. The column `_input` is the
/// alternative's place. Fields of one name share a column, as the times do, and it is null in events that
/// lack it. Throws std::invalid_argument if such fields differ in type, or only some alternatives have a
/// time.
template <class... Events>
  requires(sizeof...(Events) > 1)
[[nodiscard]] Fields<std::variant<Events...>> either(const Fields<Events>&... fields) {
  using Variant = std::variant<Events...>;
  Fields<Variant> all;
  detail::FieldsAccess::of(all) = [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
    return detail::fields_of_either(
        {detail::alternative_of<Variant, kAt>(detail::FieldsAccess::of(fields))...}, sizeof(Variant));
  }(std::index_sequence_for<Events...>{});
  return all;
}

}  // namespace weir
