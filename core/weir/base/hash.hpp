#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "weir/base/bytes.hpp"

namespace weir::detail {

inline constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15U;

/// Folds a 128-bit product, so that every bit of `word` reaches both halves of the result.
WEIR_INLINE std::uint64_t mix(std::uint64_t word, std::uint64_t seed = 0) noexcept {
#if defined(__x86_64__)
  std::uint64_t low = word ^ seed;
  std::uint64_t high = 0;
  asm("mulq %2"
      : "+a"(low), "=d"(high)
      : "r"(kGoldenRatio)
      : "cc");  // g++ 12 keeps an __int128 on the stack.
  return low ^ high;
#else
  __extension__ using Wide = unsigned __int128;
  const Wide product = Wide{word ^ seed} * kGoldenRatio;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
#endif
}

/// Quicker than `mix`. It fills only the top half, which is the one that key tables use.
WEIR_INLINE std::uint64_t mix_narrow(std::uint32_t word) noexcept {
  constexpr auto kNarrowRatio = static_cast<std::uint32_t>(kGoldenRatio >> 32U);
  const std::uint32_t product = word * kNarrowRatio;
  return std::uint64_t{product} << 32U;
}

WEIR_INLINE std::uint64_t mix_bytes(const void* data, std::size_t size, std::uint64_t seed = 0) noexcept {
  const auto* bytes = static_cast<const Byte*>(data);
  for (; size > 8; size -= 8, bytes += 8) seed = mix(load<std::uint64_t>(bytes), seed);
  std::uint64_t last = 0;
  std::memcpy(&last, bytes, size);
  return mix(last, seed);
}

/// Which of `count` workers owns a key. Mixed again, since the key table uses the hash as it is.
WEIR_INLINE std::size_t worker_of(std::uint64_t hash, std::size_t count) noexcept {
  return ((((hash ^ (hash >> 29U)) * 0xBF58476D1CE4E5B9U) >> 32U) * count) >> 32U;
}

/// Gives 0.0 and -0.0 one form, and every NaN another, so that equal numbers have equal bits.
template <class Real>
WEIR_INLINE Real canonical(Real value) noexcept {
  return std::isnan(value) ? std::numeric_limits<Real>::quiet_NaN() : value + Real{0};
}

}  // namespace weir::detail
