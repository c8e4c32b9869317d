#include "checked/checked_query.hpp"

#include <memory>

#include "query.hpp"

namespace weir::bench {
namespace {

struct CheckTotals {
  void operator()(const QueryRow& row) const {
    reference::add_totals(*result, row.get<std::int64_t>(1), row.get<std::int64_t>(0), row.get<double>(2));
  }

  Result* result;
};

struct CheckDoubles {
  void operator()(const QueryRow& row) const {
    std::uint64_t all = 0;
    for (std::size_t i = 1; i < row.columns(); ++i) all = reference::with_percentile(all, row.get<double>(i));
    reference::add_row(*result, row.get<std::int64_t>(0), 0, all);
  }

  Result* result;
};

std::string select_by_symbol(const std::string& items, const std::string& window) {
  const bool is_function = window.find("DESCRIPTOR") != std::string::npos;
  return "select " + items +
         (is_function ? " from TABLE(" + window + ") group by sym, window_start, window_end"
                      : " from Trade#groupwin(sym)#" + window + " group by sym");
}

}  // namespace

CheckedQuery totals_over(const std::string& window, reference::Model model, Held held) {
  const std::string text = select_by_symbol("sum(qty), sym, max(px)", window);
  return {start_of<CheckTotals>(trade_query(text)), std::move(model), held};
}

CheckedQuery doubles_over(const std::string& window, const std::string& items, reference::Model model,
                          Held held) {
  const std::string text = select_by_symbol("sym, " + items, window);
  return {start_of<CheckDoubles>(trade_query(text)), std::move(model), held};
}

CheckedQuery percentiles_over(const std::string& window, const std::vector<double>& fractions,
                              reference::Model model, Held held) {
  return doubles_over(window, percentile_items("px", fractions), std::move(model), held);
}

std::string percentile_items(const std::string& column, const std::vector<double>& fractions) {
  std::string items;
  for (const double fraction : fractions) {
    if (!items.empty()) items += ", ";
    items += "PERCENTILE(" + column + ", " + std::to_string(fraction) + ")";
  }
  return items;
}

std::function<void(benchmark::State&)> timing_of(CheckedQuery query, const Input& input) {
  return [query = std::move(query), input,
          expected = std::make_shared<std::optional<Result>>()](benchmark::State& state) {
    const Trades trades = trades_of(input);
    Result result;
    time_runs(state, trades.size(),
              [&] { result = run_engine(query.start, trades, Pushes::span, query.held.reserve_for(input)); });
    if (!*expected) *expected = reference::rows_of(query.model, trades);
    expect_result(result, **expected);
    state.counters["rows"] = static_cast<double>(result.rows);
  };
}

}  // namespace weir::bench
