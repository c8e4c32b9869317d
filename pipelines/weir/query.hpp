// Queries given at run time, over the host's own struct, and captures of its events.
#pragma once

#include "weir/base/needs_exceptions.hpp"
#ifdef __cpp_exceptions

#include "weir/weir.hpp"

#include "weir/query/builder.hpp"
#include "weir/query/capture.hpp"
#include "weir/query/either.hpp"
#include "weir/query/error.hpp"
#include "weir/query/inputs.hpp"

namespace weir {

/// Begins a pipeline that runs `text`, in which any stream name means the events. Give it a `sink`,
/// then `start` it.
template <class Event>
[[nodiscard]] auto query(std::string_view text, const Fields<Event>& fields) {
  return detail::QueryBuilder<Event>({std::string(text), detail::FieldsAccess::of(fields)});
}

/// The same for several inputs, each a `weir::input` or a `weir::lookup`. Bare fields are the stream that any
/// other name means. With several streams, an event is a std::variant of theirs, in their order. Throws
/// std::invalid_argument if a name comes twice, or only some streams have a time.
template <detail::QueryArgument... Inputs>
[[nodiscard]] auto query(std::string_view text, const Inputs&... inputs) {
  using Streams = decltype(std::tuple_cat(detail::events_of(inputs)...));
  static_assert(std::tuple_size_v<Streams> > 0, "query: at least one input must be a stream");
  using Feed = typename detail::FeedOfStreams<Streams>::type;
  return detail::QueryBuilder<typename Feed::Pushed, Feed>(
      {std::string(text), detail::fields_of_inputs({detail::host_input(inputs)...})});
}

}  // namespace weir

#endif  // __cpp_exceptions
