// Random events, and a way to run a staged pipeline on any number of workers.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <sstream>
#include <string>
#include <vector>
#include <weir/weir.hpp>

namespace weir::test {

using Ns = std::chrono::nanoseconds;
using Log = std::vector<std::string>;

struct Trade {
  std::int64_t ts;
  int sym;
  std::int64_t qty;
};

struct Quote {
  std::int64_t ts;
  int sym;
  std::int64_t bid;
};

inline auto trades() { return pipeline<Trade>().key_by(&Trade::sym).time_by(&Trade::ts); }

/// Many share a time, a few follow a long gap, and each is up to `disorder` behind.
inline std::vector<Trade> random_trades(unsigned seed, std::int64_t disorder = 0, int count = 1500) {
  std::mt19937 random(seed);
  const auto below = [&](std::int64_t bound) { return static_cast<std::int64_t>(random() % bound); };
  std::vector<Trade> all;
  all.reserve(count);
  for (std::int64_t now = 1000; count-- > 0; now += below(50) == 0 ? below(300) : below(3))
    all.push_back({now - below(disorder + 1), static_cast<int>(below(7)), 1 + below(9)});
  return all;
}

std::string words(const auto&... parts) {
  std::ostringstream text;
  ((text << parts << ' '), ...);
  return text.str();
}

/// A sink for rows of one aggregate.
struct Writes {
  void operator()(const auto& row) const {
    std::string key;
    if constexpr (requires { row.key + 0; }) key = std::to_string(row.key);
    log->push_back(words(tag, key, std::get<0>(row.values), row.time, row.partial));
  }

  Log* log;
  std::string tag{};
};

inline Log tagged(const Log& log, const std::string& tag) {
  Log some;
  std::copy_if(log.begin(), log.end(), std::back_inserter(some),
               [&](const std::string& line) { return line.starts_with(tag + ' '); });
  return some;
}

inline std::string counts_in(const Report& report) {
  std::string all = words(report.accepted, report.filtered, report.late, report.discarded, report.rows,
                          report.partial_rows);
  for (const StageReport& stage : report.stages)
    all += words("|", stage.accepted, stage.filtered, stage.late, stage.discarded, stage.rows);
  return all;
}

struct Ran {
  Log log;
  Report report;
};

/// Runs the pipeline that `make(log)` gives on 0, 1 and 3 workers, and expects the same of each.
Ran run_everywhere(auto make, const auto& events, Incomplete incomplete = Incomplete::emit) {
  const auto run = [&](const Options& options) {
    Ran ran;
    auto engine = make(ran.log).start(options);
    for (const auto& event : events) EXPECT_EQ(engine.push(event), Push::accepted);
    ran.report = engine.stop(incomplete);
    return ran;
  };
  Ran alone = run({});
  for (const Options& options :
       {Options{.workers = 1}, Options{.workers = 3}, Options{.workers = 3, .ring_size = 32}}) {
    const Ran threaded = run(options);
    EXPECT_EQ(threaded.log, alone.log) << options.workers << " workers";
    EXPECT_EQ(counts_in(threaded.report), counts_in(alone.report)) << options.workers << " workers";
  }
  return alone;
}

}  // namespace weir::test
