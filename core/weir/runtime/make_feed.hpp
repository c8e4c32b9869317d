#pragma once

#include "weir/runtime/inline_feed.hpp"
#include "weir/runtime/threaded_feed.hpp"

namespace weir::detail {

template <bool kOrdered, class Sync = RealSync, class Job, class Sinks>
std::unique_ptr<Feed<typename Job::Event>> make_feed(Job job, Sinks sinks, const Options& options) {
  check_options(options);
  if (options.workers == 0)
    return std::make_unique<InlineFeed<Job, Sinks>>(std::move(job), std::move(sinks), options);
  return std::make_unique<ThreadedFeed<Job, Sinks, kOrdered, Sync>>(std::move(job), std::move(sinks),
                                                                    options);
}

}  // namespace weir::detail
