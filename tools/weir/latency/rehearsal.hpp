// Finds which event causes each row, for any query.
//
// A row does not say: an event may give none or thousands, and a timer's rows belong to whichever event
// moved the clock. But the same input always gives the same rows in the same order. So the tape is first
// played inline, where an event's rows come during its push, and a timed run need only count its rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "latency/tape.hpp"
#include "query/row_engine.hpp"

namespace weir::cli {

/// Stands for a sequence of rows: two that differ in any value, or in order, almost surely differ here.
struct Transcript {
  std::uint64_t rows = 0;
  std::uint64_t digest = 0;

  void add(const OutputRow& row, const std::vector<OutputColumn>& columns) noexcept {
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    std::uint64_t hash = word_of(row.time);
    for (const OutputColumn& column : columns) {
      const Word& word = row.words[column.slot];
      const bool is_address = column.type.may_point() && is_long_text(word);
      hash = hash * kOdd + (is_address ? std::hash<std::string_view>{}(text_of(word)) : word);
    }
    digest = (digest ^ (digest >> 32U)) * kOdd + hash;
    ++rows;
  }

  bool operator==(const Transcript&) const = default;
};

struct Rehearsal {
  /// `before[i]` is what came out before event i, so that event caused the rows from `before[i].rows` up
  /// to `before[i + 1].rows`.
  std::vector<Transcript> before;
  std::size_t most_keys = 0;  ///< Sampled, so a little short of the true peak.
};

inline Rehearsal rehearse(const Tape& tape, std::size_t memory_limit) {
  constexpr std::size_t kCountKeysEvery = 256;
  Transcript transcript;
  RowSinks sinks;
  sinks.row = [&](const OutputRow& row) { transcript.add(row, tape.query.output); };
  RowEngine engine(tape.query, {.memory_limit = memory_limit}, std::move(sinks));

  Rehearsal rehearsal{{transcript}};
  std::vector<Word> event(tape.width());
  for (std::size_t i = 0; i < tape.size(); ++i) {
    tape.copy_event(i, event);
    try {
      if (engine.push(event.data(), 1) == Push::closed) break;
    } catch (const BadRow& bad) {
      throw std::runtime_error(tape.origin + ", event " + std::to_string(i + 1) + ": " + bad.what());
    }
    engine.drain();
    rehearsal.before.push_back(transcript);
    if (i % kCountKeysEvery == 0)
      rehearsal.most_keys = std::max<std::size_t>(rehearsal.most_keys, engine.report().workers.front().keys);
  }
  engine.stop(Incomplete::discard);  // Throws whatever closed the engine.
  return rehearsal;
}

}  // namespace weir::cli
