// Slow and plain models of the windows, which share no code with the engine. Each follows docs/windows.md
// for one key, over trades that are in order of time.
#pragma once

#include <bit>
#include <functional>
#include <vector>

#include <floor.hpp>

namespace weir::bench::reference {

using Nanos = std::int64_t;
using weir_floor::Result;
using weir_floor::Trade;

/// Adds a row to a checksum that any column changes, and the order of rows does not.
inline void add_row(Result& result, std::int64_t sym, std::int64_t whole, std::uint64_t bits) {
  std::uint64_t mixed =
      (static_cast<std::uint64_t>(sym) * 0x9E3779B97F4A7C15 + static_cast<std::uint64_t>(whole)) ^ bits;
  mixed *= 0xBF58476D1CE4E5B9;
  ++result.rows;
  result.checksum =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(result.checksum) + (mixed ^ mixed >> 32));
}

/// A row of `sum(qty), sym, max(px)`. Prices are positive, so a null, read as NaN or 0, is told from any.
inline void add_totals(Result& result, std::int64_t sym, std::int64_t qty, double high) {
  add_row(result, sym, qty, std::bit_cast<std::uint64_t>(high > 0 ? high : 0.0));
}

/// Takes in one more percentile of a row. Prices have two decimals and fractions three, so the exact value
/// is a whole number of these units, however its last bits were rounded.
inline std::uint64_t with_percentile(std::uint64_t earlier, double value) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is positive, and far from any half.
  const auto units = static_cast<std::int64_t>(value * 1e5 + 0.5);
  return earlier * 0x94D049BB133111EB + static_cast<std::uint64_t>(units);
}

struct Arrival : Trade {
  Nanos clock_before;  ///< Other keys move the clock too.
};

/// All that one key sees.
struct History {
  std::uint32_t sym;
  std::span<const Arrival> arrivals;
  Nanos last_clock;
};

using Model = std::function<void(const History& history, Result& rows)>;
using KeyOf = std::int64_t (*)(const Trade&);

Result rows_of(const Model& model, weir_floor::Trades trades);

// These give `sum(qty), sym, max(px)`. A window's `x` is the trade's time, and its order is `px desc`.
Model keepall();
Model length(std::size_t most);
Model time(Nanos span);
Model time_accum(Nanos quiet);
Model ext_timed(Nanos span);
Model time_order(Nanos span);
Model unique(KeyOf key_of);
Model sort(std::size_t most);
Model rank(KeyOf key_of, std::size_t most);
Model firstlength(std::size_t most);
Model firsttime(Nanos span);
Model firstunique(KeyOf key_of);
Model length_batch(std::size_t size);
Model time_batch(Nanos period);
Model time_length_batch(Nanos period, std::size_t size);
Model ext_timed_batch(Nanos period);
Model length_and_time(std::size_t most, Nanos span);
Model length_or_time(std::size_t most, Nanos span);
Model hop(Nanos slide, Nanos size);
Model cumulate(Nanos step, Nanos size);
Model session(Nanos gap);

// These give `sym`, and a percentile of `px` for each fraction.
Model tumbling_percentiles(Nanos size, const std::vector<double>& fractions);
Model sliding_percentiles(std::size_t most, const std::vector<double>& fractions);

double percentile_of(std::span<const double> sorted, double fraction);

}  // namespace weir::bench::reference
