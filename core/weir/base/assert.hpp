// Invariants are checked where WEIR_ASSERTIONS is defined, as it is in weir's tests, and are free elsewhere.
#pragma once

namespace weir::detail {

/// Names the place on standard error, and aborts.
[[noreturn, gnu::cold]] void broken_invariant(const char* condition, const char* file, int line) noexcept;

}  // namespace weir::detail

#ifdef WEIR_ASSERTIONS
#define WEIR_ASSERT(...) \
  ((__VA_ARGS__) ? void() : ::weir::detail::broken_invariant(#__VA_ARGS__, __FILE__, __LINE__))
#define WEIR_ASSUME(...) WEIR_ASSERT(__VA_ARGS__)
#else
#define WEIR_ASSERT(...) static_cast<void>(false && (__VA_ARGS__))
/// An assertion that the optimiser may also rely on.
#define WEIR_ASSUME(...) ((__VA_ARGS__) ? void() : __builtin_unreachable())
#endif
