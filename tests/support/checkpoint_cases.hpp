// Queries that between them keep every kind of state, and events for them. tests/checkpoints has a checkpoint
// of each after `kGoldenCut` events, so neither may change.
#pragma once

#include <array>
#include <string>
#include <vector>
#include <weir/stream.hpp>

namespace weir::test {

struct CheckpointCase {
  const char* name;
  const char* query;
  std::int64_t lateness_ns = 0;
};

inline constexpr const char* kCaseSchema =
    "ts timestamp, sym string, id long, px double, qty long, amt decimal(38,2)";
inline constexpr std::size_t kGoldenCut = 400;

#define WEIR_MERGING "sum(px), stddev(px), min(sym), first(px), last(sym), arg_max(sym, px), ema(px, 0.1)"
#define WEIR_RUNNING \
  "count(*), sum(qty), sum(amt), median(px), approx_percentile(px, 0.9), count(distinct sym)"
#define WEIR_BY_SYM " group by sym"
#define WEIR_BY_WINDOW ")) GROUP BY sym, window_start, window_end"

inline constexpr std::array kCheckpointCases = std::to_array<CheckpointCase>({
    {"running", "select sym, " WEIR_MERGING ", " WEIR_RUNNING
                ", avg(distinct px), max(amt), corr(px, qty) from T" WEIR_BY_SYM},
    {"final",
     "select id, sum(px), count(qty), vwap(px, qty), ema(px, 50 nsec) from T group by id EMIT FINAL"},
    {"short_laps",
     "select sym, " WEIR_MERGING ", " WEIR_RUNNING " from T#groupwin(sym)#length(20)" WEIR_BY_SYM},
    {"long_laps", "select sum(px), sum(qty) from T#length(301)"},
    {"long_ring", "select sum(px), max(px) from T#time(1500 nsec)"},
    {"ring", "select sym, sum(px), twap(px) from T#time(60 nsec)" WEIR_BY_SYM},
    {"shared_queue", "select id, " WEIR_RUNNING " from T#time(90 nsec) group by id"},
    {"ext_timed", "select sym, avg(px) from T#groupwin(sym)#ext_timed(ts, 70 nsec)" WEIR_BY_SYM},
    {"time_accum", "select id, sum(px) from T#groupwin(id)#time_accum(40 nsec) group by id"},
    {"time_batch", "select sym, sum(px) from T#groupwin(sym)#time_batch(25 nsec)" WEIR_BY_SYM},
    {"eager_batch", "select sum(px) from T#time_length_batch(30 nsec, 9, \"START_EAGER\")"},
    {"ext_batch", "select sym, last(px) from T#groupwin(sym)#ext_timed_batch(ts, 45 nsec)" WEIR_BY_SYM},
    {"firsttime", "select sym, count(*) from T#groupwin(sym)#firsttime(1500 nsec)" WEIR_BY_SYM},
    {"unique", "select sum(px), stddev(px) from T#unique(id, qty)"},
    {"unique_in_order", "select sym, last(px), sum(px) from T#groupwin(sym)#unique(qty)" WEIR_BY_SYM},
    {"split_unique", "select * from T#groupwin(qty)#unique(sym)"},
    {"split_firstunique", "select id, sym, qty from T#firstunique(id, sym)"},
    {"split_linked", "select irstream sym, sum(px) from T#unique(sym, qty)" WEIR_BY_SYM},
    {"sort", "select sum(px) from T#sort(80, sym, px desc)"},
    {"rank", "select sym, sum(px) from T#groupwin(sym)#rank(id, 12, px)" WEIR_BY_SYM},
    {"time_order", "select sym, sum(px) from T#groupwin(sym)#time_order(ts, 50 nsec)" WEIR_BY_SYM},
    {"regrouped",
     "select irstream sym, sum(px) from T#groupwin(sym, qty)#length(3) where id > 4" WEIR_BY_SYM},
    {"batches_kept", "select irstream * from T#groupwin(sym)#length_batch(7)"},
    {"intersection",
     "select sym, sum(px) from T#groupwin(sym)#time(200 nsec)#unique(id)#sort(9, px)" WEIR_BY_SYM},
    {"union", "select irstream sum(px) from T#time_batch(30 nsec)#length(12) retain-union"},
    {"expr", "select irstream id from T#expr(sum(px) < 2000)#unique(id)"},
    {"tumble",
     "SELECT sym, twap(px), " WEIR_MERGING
     " FROM TABLE(TUMBLE(TABLE T, DESCRIPTOR(ts), 400 nsec" WEIR_BY_WINDOW,
     9},
    {"hop",
     "SELECT sym, sum(px), " WEIR_RUNNING
     " FROM TABLE(HOP(TABLE T, DESCRIPTOR(ts), 10 nsec, 120 nsec" WEIR_BY_WINDOW,
     12},
    {"cumulate",
     "SELECT id, sum(px) FROM TABLE(CUMULATE(TABLE T, DESCRIPTOR(ts), 20 nsec, 300 nsec, 0 nsec, true)) "
     "GROUP BY id, window_start, window_end",
     3},
    {"early",
     "SELECT sym, sum(px) FROM TABLE(HOP(TABLE T, DESCRIPTOR(ts), 30 nsec, 90 nsec" WEIR_BY_WINDOW
     " EMIT EARLY EVERY 7 nsec",
     5},
    {"session",
     "SELECT sym, sum(px) FROM TABLE(SESSION(TABLE T PARTITION BY sym, DESCRIPTOR(ts), 6 nsec" WEIR_BY_WINDOW,
     20},
    {"filled", "SELECT time_bucket(10 nsec, ts) AS t, id, sum(px) FROM T GROUP BY ALL FILL FOR 30 nsec"},
    {"over",
     "SELECT ts, sum(px) OVER (PARTITION BY sym ORDER BY ts ROWS BETWEEN 9 PRECEDING AND 2 PRECEDING), "
     "max(sym) OVER (PARTITION BY sym, qty ORDER BY ts RANGE 40 nsec PRECEDING), "
     "lag(sym, 3) OVER (PARTITION BY qty, sym ORDER BY ts), rank() OVER (PARTITION BY sym ORDER BY ts) FROM "
     "T",
     8},
    {"lead",
     "SELECT id, lead(sym, 2) OVER (PARTITION BY id ORDER BY ts), lead(px) OVER (PARTITION BY id, qty ORDER "
     "BY ts) FROM T",
     4},
    {"over_in_bucket",
     "SELECT ts, sum(px) OVER (PARTITION BY id, time_bucket(60 nsec, ts) ORDER BY ts) FROM T"},
    {"top_n", "SELECT id, rank() OVER (PARTITION BY sym, time_bucket(50 nsec, ts) ORDER BY px) FROM T"},
    {"asof",
     "SELECT a.id, b.sym, b.px FROM T(qty < 3) a ASOF LEFT JOIN T(qty > 1) b ON a.id = b.id AND a.ts + 15 "
     "nsec >= b.ts",
     8},
    {"interval",
     "SELECT a.id, b.id AS other FROM T(qty < 2) a LEFT JOIN T(qty > 2) b ON a.sym = b.sym AND b.ts BETWEEN "
     "a.ts - 9 nsec AND a.ts + 12 nsec",
     4},
    {"stages",
     "WITH b AS (SELECT time_bucket(20 nsec, ts) AS t, sym, sum(px) AS s FROM T WHERE id > 2 GROUP BY ALL) "
     "SELECT t, sym, s - avg(s) OVER (PARTITION BY sym ORDER BY t ROWS 5 PRECEDING) AS d FROM b ORDER BY d, "
     "t, sym LIMIT 25",
     6},
    {"limit",
     "WITH l AS (SELECT sym, sum(px) OVER (PARTITION BY sym ROWS 3 PRECEDING) AS s FROM T LIMIT 380) SELECT "
     "sym, max(s) FROM "
     "l GROUP BY sym EMIT FINAL"},
});

#undef WEIR_MERGING
#undef WEIR_RUNNING
#undef WEIR_BY_SYM
#undef WEIR_BY_WINDOW

inline StreamOptions options_for(const CheckpointCase& one, int workers) {
  return {.time = "ts",
          .lateness = std::chrono::nanoseconds(one.lateness_ns),
          .engine = {.workers = workers, .ring_size = 64, .reserve_keys = 4, .reserve_events = 4}};
}

/// Ties, stragglers, gaps, nulls, long text, and prices whose sums depend on how they are grouped.
class CaseEvents {
 public:
  explicit CaseEvents(std::size_t count) {
    constexpr std::array<std::string_view, 4> kSymbols{"A", "BOLT", "a symbol too long for a word", ""};
    std::uint64_t seed = 1;
    const auto below = [&](std::uint64_t bound) {
      seed = seed * 6364136223846793005U + 1442695040888963407U;
      return static_cast<std::int64_t>((seed >> 33U) % bound);
    };
    for (std::int64_t now = -600; times_.size() < count;) {
      now += below(below(60) == 0 ? 90 : 6);
      times_.push_back(now - below(below(5) == 0 ? 15 : 1));
      symbols_.push_back(kSymbols.at(below(4)));
      ids_.push_back(below(30));
      prices_.push_back(static_cast<double>(below(1000)) / 7);
      sizes_.push_back(below(5));
      const detail::Int128 units = below(100);
      amounts_.push_back(units << below(90));
      null_symbols_.push_back(below(20) == 0);
      null_prices_.push_back(below(20) == 0);
    }
  }

  [[nodiscard]] std::size_t size() const noexcept { return times_.size(); }

  [[nodiscard]] std::vector<StreamColumn> between(std::size_t from, std::size_t to) const {
    const auto part = [&](const auto& all) { return std::span(all).subspan(from, to - from); };
    return {part(times_), {part(symbols_), part(null_symbols_)},
            part(ids_),   {part(prices_), part(null_prices_)},
            part(sizes_), part(amounts_)};
  }

 private:
  std::vector<std::int64_t> times_, ids_, sizes_;
  std::vector<std::string_view> symbols_;
  std::vector<double> prices_;
  std::vector<detail::Int128> amounts_;
  std::vector<std::uint8_t> null_symbols_, null_prices_;
};

}  // namespace weir::test
