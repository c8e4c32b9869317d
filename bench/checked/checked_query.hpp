// Queries by symbol whose every column is checked against a reference model.
#pragma once

#include "checked/reference.hpp"
#include "host.hpp"

namespace weir::bench {

struct CheckedQuery {
  Start start;
  reference::Model model;
  Held held;
};

/// `sum(qty), sym, max(px)` over a data window such as `length(100)`, or a window function.
CheckedQuery totals_over(const std::string& window, reference::Model model, Held held = {});

/// `sym` and items that are positive doubles, likewise.
CheckedQuery doubles_over(const std::string& window, const std::string& items, reference::Model model,
                          Held held);

/// `sym` and percentiles of `px`, likewise.
CheckedQuery percentiles_over(const std::string& window, const std::vector<double>& fractions,
                              reference::Model model, Held held);

/// The text of `PERCENTILE(column, fraction)` for each fraction, with commas between.
std::string percentile_items(const std::string& column, const std::vector<double>& fractions);

/// Gives the body of a benchmark that feeds the query one span. Its copies share one run of the model.
std::function<void(benchmark::State&)> timing_of(CheckedQuery query, const Input& input);

}  // namespace weir::bench
