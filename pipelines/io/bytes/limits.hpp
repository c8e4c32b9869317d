// Bounds on text input. They keep memory flat and refuse what is not a log at all.
#pragma once

#include <chrono>
#include <cstddef>

namespace weir::detail {

inline constexpr std::size_t kMaxRecordBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kMaxColumns = 4096;
inline constexpr std::size_t kMaxNameBytes = 1024;  ///< Of a JSON key with its parents' keys.
inline constexpr std::size_t kMaxNesting = 64;

/// How much text decides the types, unless a column has shown no value by then.
inline constexpr std::size_t kSampleBytes = std::size_t{1} << 20U;

/// How long a pipe's rows wait behind a quote that has not closed, before it is taken for a stray.
inline constexpr std::chrono::seconds kQuotePatience{1};

/// Readable bytes after any text that is being parsed, so that it can be loaded in whole vectors.
inline constexpr std::size_t kPadding = 64;

}  // namespace weir::detail
