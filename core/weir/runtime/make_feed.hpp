#pragma once

#include "weir/runtime/inline_feed.hpp"
#include "weir/runtime/threaded_feed.hpp"

namespace weir::detail {

/// `saved` is a Loader* where the feed may have to resume.
template <class Made, class Saved>
std::unique_ptr<Made> resumed_from([[maybe_unused]] Saved saved, std::unique_ptr<Made> feed) {
  if constexpr (!std::is_null_pointer_v<Saved>) {
    if (saved != nullptr) feed->load(*saved);
  }
  return feed;
}

template <bool kOrdered, class Sync = RealSync, class Job, class Sinks, class Saved = std::nullptr_t>
std::unique_ptr<Feed<typename Job::Event>> make_feed(Job job, Sinks sinks, const Options& options,
                                                     Saved saved = nullptr) {
  check_options(options);
  if (options.workers == 0)
    return resumed_from(saved,
                        std::make_unique<InlineFeed<Job, Sinks>>(std::move(job), std::move(sinks), options));
  return resumed_from(saved, std::make_unique<ThreadedFeed<Job, Sinks, kOrdered, Sync>>(
                                 std::move(job), std::move(sinks), options));
}

}  // namespace weir::detail
