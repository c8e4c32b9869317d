// ThreadSanitizer does not model fences. These keep it truthful in a host that is built with it, and
// are nothing in any other.
#pragma once

#if defined(__SANITIZE_THREAD__)
#define WEIR_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define WEIR_TSAN
#endif
#endif

#ifdef WEIR_TSAN
#include <sanitizer/tsan_interface.h>
#endif

// g++ warns of each fence. These two go round code whose fences are accounted for.
#if defined(WEIR_TSAN) && !defined(__clang__)
#define WEIR_BEGIN_FENCES _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wtsan\"")
#define WEIR_END_FENCES _Pragma("GCC diagnostic pop")
#else
#define WEIR_BEGIN_FENCES
#define WEIR_END_FENCES
#endif

namespace weir::detail {

#ifdef WEIR_TSAN
inline void tsan_acquire(void* place) noexcept { __tsan_acquire(place); }
inline void tsan_release(void* place) noexcept { __tsan_release(place); }
#else
inline void tsan_acquire(void* /*place*/) noexcept {}
inline void tsan_release(void* /*place*/) noexcept {}
#endif

}  // namespace weir::detail
