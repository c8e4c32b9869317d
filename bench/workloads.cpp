// Each workload by hand, through the typed API and as a query.
#include <unordered_set>

#include "query.hpp"

namespace weir::bench {
namespace {

using namespace std::chrono_literals;
using Long = std::int64_t;

constexpr Input kDense{10'000'000, 1'000};
constexpr Input kSparse{2'000'000, 1'000'000};

auto by_symbol_and_time() { return by_symbol().time_by(&Trade::ts); }
auto with_sum_and_count(const auto& builder) { return builder.aggregate(sum(&Trade::qty), count()); }

Result bars(Trades trades, Path path, const Options& options) {
  const auto builder = by_symbol_and_time()
                           .window(tumble(1s))
                           .aggregate(sum(&Trade::qty), first(&Trade::px), max(&Trade::px), min(&Trade::px),
                                      last(&Trade::px), count());
  return run_typed(builder, trades, path, options);
}
Result batches(Trades trades, Path path, const Options& options) {
  return run_typed(with_sum_and_count(by_symbol().window(length_batch(100))), trades, path, options);
}
Result moving(Trades trades, Path path, const Options& options) {
  return run_moving(100, trades, path, options);
}
Result recent(Trades trades, Path path, const Options& options) {
  return run_typed(with_sum_and_count(by_symbol_and_time().window(time_window(1s))), trades, path, options);
}
Result sparse(Trades trades, Path path, const Options& options) {
  return run_typed(with_sum_and_count(by_symbol_and_time().window(cumulate(1s, 10s))), trades, path, options);
}
Result sparse_updates(Trades trades, Path path, const Options& options) {
  const auto window = cumulate(1s, 10s).on_update_only();
  return run_typed(with_sum_and_count(by_symbol_and_time().window(window)), trades, path, options);
}

/// The most keys in any window of `sparse`. In the dense workloads, that is every key.
std::size_t most_live_keys(Trades trades) {
  std::unordered_set<std::uint32_t> keys;
  std::size_t most = 0;
  std::int64_t end = 0;
  for (const Trade& trade : trades) {
    if (trade.ts >= end) {
      keys.clear();
      end += 10 * weir_floor::kSecond;
    }
    keys.insert(trade.sym);
    most = std::max(most, keys.size());
  }
  return most;
}

std::size_t no_events(std::size_t /*keys*/) { return 0; }
std::size_t a_hundred_each(std::size_t keys) { return 101 * keys; }
std::size_t one_second(std::size_t /*keys*/) { return 100'100; }

}  // namespace

const std::array<Workload, 6> kWorkloads{{
    {"bars",
     kDense,
     {100'000, 4'984'902'206},
     no_events,
     weir_floor::bars,
     bars,
     run_query<Long, Long, double, double, double, double, Long>,
     "SELECT SUM(qty), sym, window_end, FIRST_VALUE(px), MAX(px), MIN(px), LAST_VALUE(px), COUNT(*) "
     "FROM TABLE(TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND)) "
     "GROUP BY sym, window_start, window_end"},
    {"batches",
     kDense,
     {100'481, 4'984'902'206},
     no_events,
     weir_floor::batches,
     batches,
     run_query<Long, Long>,
     "select sum(qty), sym, count(*) from Trade#groupwin(sym)#length_batch(100) group by sym"},
    {"moving",
     kDense,
     {10'000'000, 496'026'830'859},
     a_hundred_each,
     weir_floor::moving,
     moving,
     run_query<Long, double, double>,
     "select sum(qty), sym, avg(px), max(px) from Trade#groupwin(sym)#length(100) group by sym"},
    {"recent",
     kDense,
     {19'426'980, 970'181'699'094},
     one_second,
     weir_floor::recent,
     recent,
     run_query<Long, Long>,
     "select sum(qty), sym, count(*) from Trade#time(1 sec) group by sym"},
    {"sparse",
     kSparse,
     {7'979'676, 5'488'796'245},
     no_events,
     weir_floor::sparse,
     sparse,
     run_query<Long, Long, Long>,
     "SELECT SUM(qty), sym, window_end, COUNT(*) "
     "FROM TABLE(CUMULATE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '10' SECOND)) "
     "GROUP BY sym, window_start, window_end"},
    {"sparse_updates",
     kSparse,
     {1'902'985, 1'425'215'894},
     no_events,
     weir_floor::sparse_updates,
     sparse_updates,
     run_query<Long, Long, Long>,
     "SELECT SUM(qty), sym, window_end, COUNT(*) "
     "FROM TABLE(CUMULATE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '10' SECOND, "
     "INTERVAL '0' SECOND, true)) "
     "GROUP BY sym, window_start, window_end"},
}};

void add_workloads(const Settings& settings) {
  for (const Workload& workload : kWorkloads) {
    const Input input = workload.input.with(settings);
    const bool standard = input.events == workload.input.events && input.keys == workload.input.keys;
    const auto add_way = [&](const std::string& way, const std::function<Result(Trades)>& run) {
      add(way + "/" + workload.name, [&workload, input, standard, run](benchmark::State& state) {
        const Trades trades = trades_of(input);
        Result result;
        time_runs(state, trades.size(), [&] { result = run(trades); });
        expect_result(result, standard ? workload.expected : workload.floor(trades, input.keys));
        if (state.counters.contains("peak_bytes"))
          state.counters["live_keys"] = static_cast<double>(most_live_keys(trades));
      });
    };
    const Options alone{.reserve_keys = input.keys, .reserve_events = workload.held_events(input.keys)};
    Options with_worker = alone;
    with_worker.workers = 1;
    with_worker.wait = Wait::spin;
    const auto typed = [&workload](Path path, const Options& options) {
      return [&workload, path, options](Trades trades) { return workload.typed(trades, path, options); };
    };

    for (std::size_t round = 0; round < settings.rounds; ++round) {
      add_way("typed", typed(Path::each, alone));
      add_way("floor", [&workload, input](Trades trades) { return workload.floor(trades, input.keys); });
      add_way("query",
              [&workload, alone](Trades trades) { return workload.query(workload.text, trades, alone); });
      add_way("span", typed(Path::span, alone));
      add_way("threaded", typed(Path::threaded, with_worker));
      add_way("on_workers", typed(Path::on_workers, with_worker));
    }
  }
}

}  // namespace weir::bench
