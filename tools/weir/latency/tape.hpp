// A query, and events for it that are already in memory, so that reading them is no part of a latency.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.hpp"
#include "query/compile.hpp"

namespace weir::cli {

struct Tape {
  CompiledQuery query;
  std::string origin;  ///< Where the events came from, for reports.
  std::vector<Word> words{};
  TextBuffer text{};
  std::size_t lookup_rows = 0;  ///< They come first, and are never timed.
  /// Only under --speed: when each event came, in nanoseconds from the first. One that is out of order came
  /// just after the event before it.
  std::vector<double> times{};

  [[nodiscard]] std::size_t width() const noexcept { return query.input.width; }
  [[nodiscard]] std::size_t size() const noexcept { return words.size() / width(); }

  void shorten(std::size_t events) {
    words.resize(std::min(words.size(), events * width()));
    times.resize(std::min(times.size(), events));
  }

  /// An engine writes to the row that it is given, so it gets a copy.
  void copy_event(std::size_t index, std::span<Word> row) const noexcept {
    std::copy_n(&words[index * row.size()], row.size(), row.data());
  }
};

/// The first `events` of the files, or as many generated trades if there are no files. Throws QueryError,
/// OptionError and InputError.
Tape load_tape(const Arguments& arguments, const std::string& query, std::size_t events);

}  // namespace weir::cli
