// State is addressed as bytes, so that one piece of code serves layouts that are fixed at compile
// time (the typed API) and at run time (queries). Everything in it is aligned to 8 bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>

#include "weir/base/assert.hpp"

// Forcing the issue in an unoptimised build would only make it slow to compile and hard to debug.
#ifdef __OPTIMIZE__
#define WEIR_INLINE [[gnu::always_inline]] inline
#define WEIR_INLINE_LAMBDA __attribute__((always_inline))
#define WEIR_FLATTEN [[gnu::flatten]]
#else
#define WEIR_INLINE inline
#define WEIR_INLINE_LAMBDA
#define WEIR_FLATTEN
#endif
#define WEIR_COLD [[gnu::noinline, gnu::cold]]
// On hot paths, local structs are not const: g++ 12 keeps a const one in memory, and stalls on copying it.

namespace weir::detail {

using Byte = std::byte;

inline constexpr std::size_t kCacheLine = 64;
/// Keeps two threads' data apart. Two lines, because CPUs prefetch the neighbouring one.
inline constexpr std::size_t kApart = 2 * kCacheLine;

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit = 8) noexcept {
  return (bytes + unit - 1) / unit * unit;
}

template <class T>
inline constexpr std::size_t kBytesOf = std::is_empty_v<T> ? 0 : round_up(sizeof(T));

/// Copying the bytes copies the value. Wider than trivially copyable: it takes in pair and tuple.
template <class T>
concept Plain = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

template <class T>
WEIR_INLINE T& as(Byte* bytes) noexcept {
  static_assert(alignof(T) <= 8);
  return *reinterpret_cast<T*>(bytes);
}

template <class T>
WEIR_INLINE const T& as(const Byte* bytes) noexcept {
  static_assert(alignof(T) <= 8);
  return *reinterpret_cast<const T*>(bytes);
}

/// The address may lie outside any object, so it is worked out as an integer. A prefetch never faults.
WEIR_INLINE void prefetch_past(const void* place, std::size_t bytes) noexcept {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + bytes));
}

WEIR_INLINE void prefetch_to_write(const Byte* place) noexcept {
#if defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(place));  // Without -march, the builtin would fetch it to read.
#else
  __builtin_prefetch(place, 1);
#endif
}

/// Room for a T that need not have a default constructor.
template <Plain T>
union Uninitialized {
  Uninitialized() noexcept : nothing() {}
  void assign(const T& from) noexcept { new (&value) T(from); }

  char nothing;
  T value;
};

/// For the host's types, whose alignment may be anything.
template <Plain T>
WEIR_INLINE T load(const Byte* from) noexcept {
  Uninitialized<T> copy;
  if constexpr (!std::is_empty_v<T>) std::memcpy(static_cast<void*>(&copy.value), from, sizeof(T));
  return copy.value;
}

template <Plain T>
WEIR_INLINE void store(Byte* to, const T& value) noexcept {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
  if constexpr (!std::is_empty_v<T>) std::memcpy(to, static_cast<const void*>(&value), sizeof(T));
}

}  // namespace weir::detail
