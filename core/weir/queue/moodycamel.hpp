// moodycamel's ConcurrentQueue, wherever it is installed and whatever the host included first.
#pragma once

#include <cstddef>

#include "weir/queue/tsan.hpp"

// The queue has a member of this name, and <linux/fs.h> a macro.
#pragma push_macro("BLOCK_SIZE")
#undef BLOCK_SIZE

WEIR_BEGIN_FENCES
#if __has_include(<concurrentqueue/moodycamel/concurrentqueue.h>)
#include <concurrentqueue/moodycamel/concurrentqueue.h>  // From 1.0.4.
#else
#include <concurrentqueue/concurrentqueue.h>
#endif
WEIR_END_FENCES

namespace weir::detail {

/// A token keeps every block it has used. Without a cap one producer could take them all.
template <std::size_t kPerProducer>
struct BoundedTraits : moodycamel::ConcurrentQueueDefaultTraits {
  static constexpr std::size_t MAX_SUBQUEUE_SIZE = kPerProducer;
  static constexpr std::size_t EXPLICIT_INITIAL_INDEX_SIZE = 2 * kPerProducer / BLOCK_SIZE;
};

}  // namespace weir::detail

#pragma pop_macro("BLOCK_SIZE")
