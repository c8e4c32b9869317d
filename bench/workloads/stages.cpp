// OVER, a join, and a second stage.
#include <desk.hpp>

#include "query.hpp"
#include "workloads/workload.hpp"

namespace weir::bench {

Workload workloads::signals() {
  return {.name = "signals",
          .input = kDesk,
          .expected = {2'000'000, 97'309'991'067},
          .floor = weir_floor::signals,
          .held = kHundredEach,
          .query = query_of<Long, double, double>(
              "SELECT SUM(qty) OVER (PARTITION BY sym ROWS 99 PRECEDING), sym, "
              "px - LAG(px) OVER (PARTITION BY sym), "
              "px - AVG(px) OVER (PARTITION BY sym ROWS 19 PRECEDING) FROM Trade")};
}

Workload workloads::spread() {
  return {.name = "spread",
          .input = {kDesk.events, kDesk.keys, true, true},
          .expected = {200'726, 110'220'330},
          .floor = weir_floor::spread,
          .query = query_of<Long, Long, double>(
              "SELECT q.qty, t.sym, t.ts, t.px - q.px FROM (SELECT * FROM T WHERE qty <= 100) t "
              "ASOF JOIN (SELECT * FROM T WHERE qty > 100) q ON t.sym = q.sym AND t.ts > q.ts")};
}

// The rows of `bars`, each with its return. No loop does that by hand, so it is to be set beside query/bars.
Workload workloads::bar_returns() {
  Workload workload = bars();
  return {.name = "bar_returns",
          .input = workload.input,
          .expected = workload.expected,
          .floor = workload.floor,
          .query = query_of<Long, Long, double, double, double, double, Long, double>(
              "WITH bars AS (SELECT SUM(qty) AS volume, sym, window_end, FIRST_VALUE(px) AS open, "
              "MAX(px) AS high, MIN(px) AS low, LAST_VALUE(px) AS close, COUNT(*) AS trades "
              "FROM TABLE(TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND)) "
              "GROUP BY sym, window_start, window_end) "
              "SELECT *, ln(close / LAG(close) OVER (PARTITION BY sym ORDER BY window_end)) FROM bars")};
}

}  // namespace weir::bench
