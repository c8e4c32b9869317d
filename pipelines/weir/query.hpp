// Queries given at run time, over the host's own struct, and captures of its events.
#pragma once

#include "weir/weir.hpp"

#include "weir/query/builder.hpp"
#include "weir/query/capture.hpp"
#include "weir/query/error.hpp"

namespace weir {

/// Begins a pipeline that runs `text`, in which any stream name means the events. Give it a `sink`,
/// then `start` it.
template <class Event>
[[nodiscard]] auto query(std::string_view text, const Fields<Event>& fields) {
  return detail::QueryBuilder<Event>({std::string(text), detail::FieldsAccess::of(fields)});
}

}  // namespace weir
