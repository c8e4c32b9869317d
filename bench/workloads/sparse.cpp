// Cumulating windows over a million keys, most of which are seen once or twice.
#include "query.hpp"
#include "typed.hpp"
#include "workloads/workload.hpp"

namespace weir::bench {

namespace {

auto ten_steps() { return cumulate(std::chrono::seconds(1), std::chrono::seconds(10)); }

Start typed_sparse(const auto& window) {
  return start_of<KeepColumns>(by_symbol_and_time().window(window).aggregate(sum(&Trade::qty), count()));
}

}  // namespace

Workload workloads::sparse() {
  return {.name = "sparse",
          .input = kSparse,
          .expected = {7'979'676, 5'488'796'245},
          .floor = weir_floor::sparse,
          .query = query_of<Long, Long, Long>(
              "SELECT SUM(qty), sym, window_end, COUNT(*) "
              "FROM TABLE(CUMULATE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '10' SECOND)) "
              "GROUP BY sym, window_start, window_end"),
          .typed = typed_sparse(ten_steps())};
}

Workload workloads::sparse_updates() {
  return {.name = "sparse_updates",
          .input = kSparse,
          .expected = {1'902'985, 1'425'215'894},
          .floor = weir_floor::sparse_updates,
          .query = query_of<Long, Long, Long>(
              "SELECT SUM(qty), sym, window_end, COUNT(*) "
              "FROM TABLE(CUMULATE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '10' SECOND, "
              "INTERVAL '0' SECOND, true)) "
              "GROUP BY sym, window_start, window_end"),
          .typed = typed_sparse(ten_steps().on_update_only())};
}

}  // namespace weir::bench
