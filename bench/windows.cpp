// Every kind of window on the same trades, so that a slow one shows.
#include <stdexcept>

#include "query.hpp"

namespace weir::bench {
namespace {

struct Kind {
  const char* name;
  const char* text;
};

constexpr auto kDataWindows = std::to_array<Kind>({
    {"keepall", "keepall"},
    {"length", "length(100)"},
    {"lastevent", "lastevent"},
    {"time", "time(1 sec)"},
    {"time_accum", "time_accum(50 msec)"},
    {"ext_timed", "ext_timed(ms, 1 sec)"},
    {"time_order", "time_order(ms, 1 sec)"},
    {"timetolive", "timetolive(ms + 1000)"},
    {"unique", "unique(qty % 100)"},
    {"sort", "sort(100, px desc)"},
    {"rank", "rank(qty, 100, px desc)"},
    {"expr", "expr(current_count <= 100)"},
    {"firstlength", "firstlength(100)"},
    {"firstevent", "firstevent"},
    {"firsttime", "firsttime(1 sec)"},
    {"firstunique", "firstunique(qty % 100)"},
    {"length_batch", "length_batch(100)"},
    {"time_batch", "time_batch(1 sec)"},
    {"time_length_batch", "time_length_batch(1 sec, 100)"},
    {"ext_timed_batch", "ext_timed_batch(ms, 1 sec)"},
    {"expr_batch", "expr_batch(current_count >= 100)"},
    {"intersection", "length(100)#time(1 sec)"},
    {"union", "length(100)#time(1 sec) retain-union"},
});

constexpr auto kWindowFunctions = std::to_array<Kind>({
    {"tumble", "TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND)"},
    {"hop", "HOP(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '5' SECOND)"},
    {"cumulate", "CUMULATE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '5' SECOND)"},
    {"session", "SESSION(TABLE Trade PARTITION BY sym, DESCRIPTOR(ts), INTERVAL '0.05' SECOND)"},
});

void add_window(const Kind& kind, const Input& input, const std::string& source) {
  const std::string query = "select sum(qty), sym, max(px) from " + source;
  add(std::string("window/") + kind.name, [input, query](benchmark::State& state) {
    const Trades trades = trades_of(input);
    Result result;
    time_runs(state, trades.size(),
              [&] { result = run_engine(query_of<std::int64_t, double>(query), trades, Pushes::span, {}); });
    if (result.rows == 0) throw std::runtime_error("no rows");
    state.counters["rows"] = static_cast<double>(result.rows);
  });
}

}  // namespace

void add_windows(const Settings& settings) {
  const Input input = Input{1'000'000, 1'000}.with(settings);
  for (const Kind& kind : kDataWindows)
    add_window(kind, input, std::string("Trade#groupwin(sym)#") + kind.text + " group by sym");
  for (const Kind& kind : kWindowFunctions)
    add_window(kind, input, std::string("TABLE(") + kind.text + ") group by sym, window_start, window_end");
}

}  // namespace weir::bench
