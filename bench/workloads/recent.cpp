// The last second.
#include "query.hpp"
#include "typed.hpp"
#include "workloads/workload.hpp"

namespace weir::bench {

Workload workloads::recent() {
  const auto make = [] {
    return by_symbol_and_time()
        .window(time_window(std::chrono::seconds(1)))
        .aggregate(sum(&Trade::qty), count());
  };
  return {.name = "recent",
          .input = kDense,
          .expected = {19'426'980, 970'181'699'094},
          .floor = weir_floor::recent,
          .held = kOneSecond,
          .query = query_of<Long, Long>("select sum(qty), sym, count(*) from Trade#time(1 sec) group by sym"),
          .typed = start_of<KeepColumns>(make()),
          .local = local_of(make)};
}

}  // namespace weir::bench
