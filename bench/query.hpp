// Queries over the trades, with a sink that reads every column of every row.
#pragma once

#include <weir/query.hpp>

#include "host.hpp"

namespace weir::bench {

/// The query selects `sum(qty)`, then columns of the types `Others`.
template <class... Others>
struct ReadColumns {
  void operator()(const QueryRow& row) const {
    [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
      (keep(row.get<Others>(kAt + 1)), ...);
      result->emit(row.get<std::int64_t>(0));
    }(std::index_sequence_for<Others...>{});
  }

  static void keep(auto number) { weir_floor::keep(number); }
  static void keep(std::string_view text) {
    weir_floor::keep(text.data());
    weir_floor::keep(text.size());
  }

  Result* result;
};

inline auto trade_query(std::string_view text) {
  return query(text, fields<Trade>()
                         .time("ts", &Trade::ts)
                         .add("sym", &Trade::sym)
                         .add("px", &Trade::px)
                         .add("qty", &Trade::qty));
}

template <class... Others>
Start query_of(std::string_view text) {
  return start_of<ReadColumns<Others...>>(trade_query(text));
}

}  // namespace weir::bench
