#pragma once

#include <vector>

#include "weir/weir.hpp"

namespace weir::test {

/// As `start`, a `push` of each event and `stop`, without compiling the threaded engine as well.
template <class Event>
void run_inline(const auto& builder, const std::vector<Event>& events) {
  detail::InlineFeed feed(detail::BuilderAccess::job(builder), detail::BuilderAccess::sinks(builder),
                          Options{.reserve_keys = 2, .reserve_events = 2});
  for (const Event& event : events) feed.push(event);
  feed.stop(Incomplete::emit);
}

}  // namespace weir::test
