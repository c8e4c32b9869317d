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

struct TokenOnlyTraits : moodycamel::ConcurrentQueueDefaultTraits {
  static constexpr std::size_t kBlock = BLOCK_SIZE;
  static constexpr std::size_t INITIAL_IMPLICIT_PRODUCER_HASH_SIZE = 0;
};

}  // namespace weir::detail

#pragma pop_macro("BLOCK_SIZE")
