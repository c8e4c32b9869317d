// Batches of 100 events.
#include "query.hpp"
#include "typed.hpp"
#include "workloads/workload.hpp"

namespace weir::bench {

Workload workloads::batches() {
  const auto make = [] { return by_symbol().window(length_batch(100)).aggregate(sum(&Trade::qty), count()); };
  return {.name = "batches",
          .input = kDense,
          .expected = {100'481, 4'984'902'206},
          .floor = weir_floor::batches,
          .query = query_of<Long, Long>(
              "select sum(qty), sym, count(*) from Trade#groupwin(sym)#length_batch(100) group by sym"),
          .typed = start_of<KeepColumns>(make()),
          .local = local_of(make)};
}

}  // namespace weir::bench
