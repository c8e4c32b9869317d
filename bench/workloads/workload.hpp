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
  Held held{};
  Start query;
  Start typed{};
  std::function<Result(Trades, const Options&)> local{};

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
Workload signals();
Workload spread();
Workload bar_returns();

}  // namespace workloads

std::vector<Workload> all_workloads();

inline constexpr std::string_view kMovingQuery =
    "select sum(qty), sym, avg(px), max(px) from Trade#groupwin(sym)#length(100) group by sym";

/// `moving` through the typed API, at any length.
Start typed_moving(std::int64_t length);

}  // namespace weir::bench
