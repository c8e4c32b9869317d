// Runs a query over the trades as a host would, and reads every column of every row.
#pragma once

#include <weir/query.hpp>

#include "typed.hpp"

namespace weir::bench {

/// The query selects `sum(qty)`, then columns of the types `Others`.
template <class... Others>
Result run_query(std::string_view text, Trades trades, const Options& options) {
  const auto columns = fields<Trade>()
                           .time("ts", &Trade::ts)
                           .add("sym", &Trade::sym)
                           .add("px", &Trade::px)
                           .add("qty", &Trade::qty)
                           .add("ms", [](const Trade& trade) { return trade.ts / weir_floor::kMillisecond; });
  Result result;
  const auto sink = [&result](const QueryRow& row) {
    [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
      result.emit(row.get<std::int64_t>(0), row.get<Others>(kAt + 1)...);
    }(std::index_sequence_for<Others...>{});
  };
  Engine<Trade> engine = query<Trade>(text, columns).sink(sink).start(options);
  feed_and_stop(engine, trades, Path::span);
  return result;
}

}  // namespace weir::bench
