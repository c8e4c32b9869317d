#include "io/csv/scanner.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <bit>
#include <vector>

#include "io/bytes/swar.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kBlock = 64;

/// Writes in eights and lets the surplus be overwritten: a loop of varying length would mispredict.
[[gnu::always_inline]] inline std::uint32_t* write_offsets(std::uint64_t marks, std::size_t base,
                                                           std::uint32_t* offsets) {
  std::uint32_t* const end = offsets + std::popcount(marks);
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      *offsets++ = static_cast<std::uint32_t>(base + std::countr_zero(marks));
      marks &= marks - 1;
    }
  } while (marks != 0);
  return end;
}

/// The last block reaches into the padding, whose marks are dropped here.
std::size_t count_within(std::string_view text, const std::uint32_t* begin, const std::uint32_t* end) {
  while (end != begin && end[-1] >= text.size()) --end;
  return end - begin;
}

/// The top bit of each byte that differs from `byte` is set; the other bits mean nothing.
constexpr std::uint64_t differs(std::uint64_t bytes, char byte) {
  const std::uint64_t rest = bytes ^ swar::each_byte(static_cast<unsigned char>(byte));
  return ((rest & swar::each_byte(0x7F)) + swar::each_byte(0x7F)) | rest;
}

std::size_t scan_portable(std::string_view text, char delimiter, std::uint32_t* offsets) {
  constexpr std::uint64_t kGatherTopBits = 0x0002040810204081U;
  std::uint32_t* end = offsets;
  for (std::size_t base = 0; base < text.size(); base += kBlock) {
    std::uint64_t marks = 0;
    for (std::size_t i = 0; i < kBlock; i += 8) {
      const std::uint64_t bytes = swar::load(text.data() + base + i);
      const std::uint64_t plain = differs(bytes, delimiter) & differs(bytes, '"') & differs(bytes, '\n');
      marks |= ((~plain & swar::each_byte(0x80)) * kGatherTopBits >> 56U) << i;
    }
    end = write_offsets(marks, base, end);
  }
  return count_within(text, offsets, end);
}

#if defined(__x86_64__)

[[gnu::target("avx2,bmi,popcnt")]] std::size_t scan_avx2(std::string_view text, char delimiter,
                                                         std::uint32_t* offsets) {
  const __m256i delimiters = _mm256_set1_epi8(delimiter);
  const __m256i quotes = _mm256_set1_epi8('"');
  const __m256i line_feeds = _mm256_set1_epi8('\n');
  std::uint32_t* end = offsets;
  for (std::size_t base = 0; base < text.size(); base += kBlock) {
    std::uint64_t marks = 0;
    for (std::size_t i = 0; i < kBlock; i += sizeof(__m256i)) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text.data() + base + i));
      const __m256i hits = _mm256_cmpeq_epi8(bytes, delimiters) | _mm256_cmpeq_epi8(bytes, quotes) |
                           _mm256_cmpeq_epi8(bytes, line_feeds);
      marks |= std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(hits))} << i;
    }
    end = write_offsets(marks, base, end);
  }
  return count_within(text, offsets, end);
}

#endif

}  // namespace

std::span<const CsvScanner> available_scanners() {
  static const std::vector<CsvScanner> scanners = [] {
    std::vector<CsvScanner> usable;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
      usable.push_back({"avx2", scan_avx2});
#endif
    usable.push_back({"portable", scan_portable});
    return usable;
  }();
  return scanners;
}

}  // namespace weir::detail
