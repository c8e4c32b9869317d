// One-second bars.
#include "query.hpp"
#include "typed.hpp"
#include "workloads/workload.hpp"

namespace weir::bench {

Workload workloads::bars() {
  const auto make = [] {
    return by_symbol_and_time()
        .window(tumble(std::chrono::seconds(1)))
        .aggregate(sum(&Trade::qty), first(&Trade::px), max(&Trade::px), min(&Trade::px), last(&Trade::px),
                   count());
  };
  return {.name = "bars",
          .input = kDense,
          .expected = {100'000, 4'984'902'206},
          .floor = weir_floor::bars,
          .query = query_of<Long, Long, double, double, double, double, Long>(
              "SELECT SUM(qty), sym, window_end, FIRST_VALUE(px), MAX(px), MIN(px), LAST_VALUE(px), COUNT(*) "
              "FROM TABLE(TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND)) "
              "GROUP BY sym, window_start, window_end"),
          .typed = start_of<KeepColumns>(make()),
          .local = local_of(make)};
}

}  // namespace weir::bench
