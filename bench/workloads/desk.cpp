// Queries that let go of events in any order, or keep every value.
#include <desk.hpp>

#include "query.hpp"
#include "workloads/workload.hpp"

namespace weir::bench {

Workload workloads::latest() {
  return {.name = "latest",
          .input = kDesk,
          .expected = {2'000'000, 94'845'041'131},
          .floor = weir_floor::latest,
          .held = kHundredEach,
          .query = query_of<Long, double>(
              "select sum(qty), sym, max(px) from Trade#groupwin(sym)#unique(qty % 100) group by sym")};
}

Workload workloads::best() {
  return {.name = "best",
          .input = kDesk,
          .expected = {2'000'000, 97'307'948'762},
          .floor = weir_floor::best,
          .held = kHundredEach,
          .query = query_of<Long, double>(
              "select sum(qty), sym, max(px) from Trade#groupwin(sym)#sort(100, px desc) group by sym")};
}

Workload workloads::p99() {
  return {.name = "p99",
          .input = kDesk,
          .expected = {2'000, 997'757'783},
          .floor = weir_floor::p99,
          .held = {.in_all = 1'000'000},
          .query = query_of<Long, Long, double>(
              "SELECT SUM(qty), sym, window_end, PERCENTILE(px, 0.99) "
              "FROM TABLE(TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '10' SECOND)) "
              "GROUP BY sym, window_start, window_end")};
}

}  // namespace weir::bench
