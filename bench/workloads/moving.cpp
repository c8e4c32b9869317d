// The last 100 events.
#include "query.hpp"
#include "typed.hpp"
#include "workloads/workload.hpp"

namespace weir::bench {

Start typed_moving(std::int64_t length) { return start_of<KeepColumns>(moving_pipeline(length)); }

Workload workloads::moving() {
  return {.name = "moving",
          .input = kDense,
          .expected = {10'000'000, 496'026'830'859},
          .floor = weir_floor::moving,
          .held = kHundredEach,
          .query = query_of<Long, double, double>(kMovingQuery),
          .typed = typed_moving(100),
          .local = local_of([] { return moving_pipeline(100); })};
}

}  // namespace weir::bench
