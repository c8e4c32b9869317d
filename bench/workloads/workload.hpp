// A job that is done by hand, by a query and, for most, by the typed API.
#pragma once

#include "host.hpp"

namespace weir::bench {

using Long = std::int64_t;

struct Workload {
  const char* name;
  Input input;
  Result expected;  ///< For that input.
  Result (*floor)(Trades trades, std::size_t keys);
  std::size_t held_for_each_key = 0;  ///< The events that it holds at once: so many for each key,
  std::size_t held_in_all = 0;        ///< and so many besides.
  Start query;
  Start typed{};
  std::function<Result(Trades, const Options&)> local{};

  /// What a host that knows its load would reserve.
  [[nodiscard]] Options reserve_for(const Input& given) const {
    return {.reserve_keys = given.keys,
            .reserve_events = std::min(given.events, held_for_each_key * given.keys + held_in_all)};
  }

  [[nodiscard]] Result expected_for(const Input& given) const {
    const bool standard = given.events == input.events && given.keys == input.keys;
    return standard ? expected : floor(trades_of(given), given.keys);
  }
};

namespace workloads {

Workload bars();
Workload batches();
Workload moving();
Workload recent();
Workload sparse();
Workload sparse_updates();
Workload latest();
Workload best();
Workload p99();

}  // namespace workloads

inline constexpr std::string_view kMovingQuery =
    "select sum(qty), sym, avg(px), max(px) from Trade#groupwin(sym)#length(100) group by sym";

/// `moving` through the typed API, at any length.
Start typed_moving(std::int64_t length);

}  // namespace weir::bench
