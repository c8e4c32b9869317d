// query_simulation [FIRST_SEED [COUNT]]
//
// Each seed picks a query of several stages, a stream, the calls that feed it, a fault, where it stops and a
// schedule. It runs on fibers with rings of 2, and must give what it gives inline, one event at a time.
#include <array>
#include <map>

#include "core/simulation/failing_memory.hpp"
#include "core/simulation/fibers.hpp"
#include "core/simulation/seeds.hpp"
#include "query/run/graph/graph_feed.hpp"
#include "query/run/row_pusher.hpp"
#include "query/run/stage_job.hpp"

namespace weir::test {
namespace {

using namespace detail;

#define BARS "b AS (SELECT time_bucket(5 nsec, ts) AS t, k, sum(n) AS n FROM T WHERE side < 3 GROUP BY ALL"

// A large `n` overflows in whichever stage sums or doubles it.
constexpr std::array kQueries{
    "WITH " BARS ") SELECT t, k, sum(n) OVER (PARTITION BY k ORDER BY t ROWS 2 PRECEDING) FROM b",
    "WITH " BARS " FILL FOR 7 nsec) SELECT t, k, rank() OVER (PARTITION BY t ORDER BY n), n * 2 FROM b",
    "WITH " BARS ") SELECT time_bucket(12 nsec, t) AS u, sum(n), count(*) FROM b GROUP BY u",
    "WITH " BARS ") SELECT a.id, b.n * 2 FROM T a ASOF LEFT JOIN b ON a.k = b.k AND a.ts - 5 nsec >= b.t",
    "WITH " BARS ") SELECT x.t, x.k, y.k, x.n + y.n FROM b x JOIN b y ON x.t = y.t AND x.k < y.k",
    "WITH " BARS ") SELECT t, k, n FROM b ORDER BY n DESC, t, k LIMIT 4",
    "WITH " BARS ") SELECT k, sum(n), count(*) FROM b GROUP BY k EMIT FINAL",
    "WITH " BARS ") SELECT * FROM b LIMIT 5",
    "WITH o AS (SELECT ts, side, n, sum(n) OVER (PARTITION BY k ORDER BY ts RANGE 4 nsec PRECEDING) AS s "
    "FROM T) "
    "SELECT time_bucket(6 nsec, ts) AS t, side, max(s), sum(n * 2) FROM o GROUP BY ALL",
    "WITH o AS (SELECT id, side, lead(n, 2) OVER (PARTITION BY k ORDER BY ts) AS l FROM T) "
    "select side, sum(l), last(id) from o#groupwin(side)#time_batch(7 nsec) group by side",
    "WITH j AS (SELECT a.ts, a.side, a.n + b.n AS n FROM T(side < 2) a ASOF JOIN T(side > 1) b "
    "ON a.k = b.k AND a.ts + 3 nsec >= b.ts) SELECT ts, side, sum(n) OVER (PARTITION BY side ORDER BY ts) "
    "FROM j",
    "WITH j AS (SELECT a.ts, a.id, b.id AS other, b.n FROM T(side < 2) a LEFT JOIN T(side > 0) b "
    "ON a.k = b.k AND b.ts BETWEEN a.ts - 2 nsec AND a.ts + 4 nsec) "
    "SELECT time_bucket(4 nsec, ts) AS t, id % 2 AS odd, count(other), sum(n) FROM j GROUP BY ALL",
    "WITH e AS (select ts, side, sum(n) as n from T#groupwin(k)#length(2) group by k) "
    "SELECT window_end, side, sum(n) FROM SESSION(TABLE e PARTITION BY side, DESCRIPTOR(ts), 3 nsec) "
    "GROUP BY window_end, side",
    "WITH " BARS
    "), u AS (SELECT t, k, n FROM b UNION ALL SELECT ts, side, n FROM T) "
    "SELECT t, k, sum(n) OVER (PARTITION BY k ROWS 1 PRECEDING) FROM u",
    "WITH o AS (SELECT ts, side, lag(n) OVER (PARTITION BY k) AS n FROM T) "
    "SELECT window_end, side, sum(n) FROM HOP(TABLE o, DESCRIPTOR(ts), 3 nsec, 6 nsec) "
    "GROUP BY window_end, side EMIT EARLY EVERY 2 nsec",
};

enum class Fault : std::uint8_t { none, sink, overflow, allocation };
constexpr std::array kFaultNames{"no fault", "sink", "overflow", "allocation"};

constexpr unsigned kMostEvents = 40;
constexpr std::size_t kMostLines = 4096;

struct Injected {};

const CompiledQuery& compiled(std::size_t query, Time lateness) {
  static std::map<std::pair<std::size_t, Time>, CompiledQuery> known;
  if (!known.contains({query, lateness})) {
    QueryInput input;
    input.columns.push_back({"ts", Type::timestamp, false});
    for (const char* name : {"id", "k", "side", "n"}) input.columns.push_back({name, Type::integer, false});
    input.has_clock = true;
    input.time_column = 0;
    input.time_unit = 1;
    input.lateness = lateness;
    known[{query, lateness}] = compile_query(kQueries[query], input);
  }
  return known[{query, lateness}];
}

using Values = std::array<std::int64_t, 5>;

struct Line {
  std::array<Word, 5> words{};
  Word nulls = 0;
  Time time = 0;
  bool partial = false;

  friend bool operator==(const Line&, const Line&) = default;
};

/// An engine, and what it has given.
class Run {
 public:
  Run(const CompiledQuery& query, const Options& options, std::size_t sink_throws_at)
      : query_(query),
        text_(options),
        pusher_(*query.program, text_.reserve()),
        rows_(kMostEvents * query.input.width) {
    lines.reserve(kMostLines);
    RowSinks sinks;
    sinks.row = [this, sink_throws_at](const OutputRow& row) {
      FiberSync::step();
      if (lines.size() == sink_throws_at) throw Injected{};
      Line& line = lines.emplace_back(Line{.time = row.time, .partial = row.partial});
      for (std::size_t i = 0; i < query_.output.size(); ++i) {
        line.words.at(i) = row.words[query_.output[i].slot];
        line.nulls = 2 * line.nulls + (is_null(row.words, query_.output[i].slot) ? 1 : 0);
      }
    };
    feed = make_graph_feed(query.program, options, text_, std::move(sinks), false, nullptr,
                           make_stage_feed_on<FiberSync>);
  }

  /// Returns how many it took.
  std::size_t push(std::span<const Values> events) {
    const InputLayout& layout = query_.input;
    for (std::size_t i = 0; i < events.size(); ++i) {
      Word* row = &rows_[i * layout.width];
      for (std::size_t column = 0; column < events[i].size(); ++column) {
        if (layout.columns[column] != kNoSlot) row[layout.columns[column]] = word_of(events[i][column]);
      }
      row[layout.time] = word_of(events[i][0]);
    }
    if (events.size() == 1) return feed->push(pusher_.prepared(rows_.data())) == Push::accepted ? 1 : 0;
    std::size_t accepted = 0;
    pusher_.push(*feed, rows_.data(), events.size(), accepted);
    return accepted;
  }

  Fault stop(Incomplete incomplete) const {
    try {
      feed->stop(incomplete);
      return Fault::none;
    } catch (const Injected&) {
      return Fault::sink;
    } catch (const std::bad_alloc&) {
      return Fault::allocation;
    } catch (const std::runtime_error&) {
      return Fault::overflow;
    }
  }

 private:
  const CompiledQuery& query_;
  PassingText text_;
  RowPusher pusher_;
  std::vector<Word> rows_;

 public:
  std::vector<Line> lines;
  std::unique_ptr<Feed<RowRef>> feed;
};

class Trial {
 public:
  explicit Trial(std::uint64_t seed) : dice_(seed) {
    FiberSync::reseed(seed);
    const unsigned keys = 1 + dice_.roll(6);
    std::int64_t time = -10;
    events_.resize(dice_.roll(kMostEvents + 1));
    for (std::size_t i = 0; i < events_.size(); ++i) {
      time += dice_.roll(dice_.one_in(10) ? 25 : 3);
      const std::int64_t delay = dice_.one_in(5) ? dice_.roll(8) : 0;
      const std::int64_t n =
          fault_ == Fault::overflow && dice_.one_in(3) ? std::int64_t{1} << 62 : dice_.roll(9);
      events_[i] = {time - delay, static_cast<std::int64_t>(i), dice_.roll(keys), dice_.roll(4), n};
    }
    calls_.reserve(kMostLines);
  }

  [[nodiscard]] std::string describe() const {
    return std::string(kQueries[query_]) + "; " + std::to_string(options_.workers) + " workers, " +
           kFaultNames[static_cast<std::size_t>(fault_)];
  }
  [[nodiscard]] const CompiledQuery& query() const { return compiled(query_, lateness_); }

  /// Returns the fault that came to pass.
  Fault run() {
    Run run(query(), options_, sink_throws_at_);
    if (fault_ == Fault::allocation) fail_allocation_after(dice_.roll(12));
    for (std::span<const Values> rest = events_; !rest.empty();) rest = rest.subspan(call(run, rest));
    const Fault outcome = run.stop(incomplete_);
    const bool has_failed = stop_failing_allocation();
    require(has_failed == (outcome == Fault::allocation) || run.feed->is_satisfied(),
            "stop rethrows a failed allocation, unless a LIMIT has all its rows");
    require(!run.feed->is_open() && run.stop(Incomplete::emit) == outcome, "a second stop does as the first");
    check_report(run, outcome);
    check_against_inline(run, outcome);
    return outcome;
  }

 private:
  struct Call {
    enum class Kind : std::uint8_t { push, advance, drain };

    Kind kind;
    Values event{};
    std::size_t lines_after = 0;
  };

  /// Makes one call. Returns how many of the events it is done with.
  std::size_t call(Run& run, std::span<const Values> events) {
    const unsigned choice = dice_.roll(10);
    if (choice == 0 && run.feed->is_open()) {
      calls_.push_back({Call::Kind::advance, {events.front()[0] + dice_.roll(4)}});
      run.feed->advance_to(calls_.back().event[0]);
    } else if (choice == 1) {
      run.feed->poll();
    } else if (choice == 2 && run.feed->is_open()) {
      run.feed->drain();
      if (run.feed->is_open()) calls_.push_back({Call::Kind::drain, {}, run.lines.size()});
    }
    if (choice < 3) return 0;
    const auto some = events.first(std::min<std::size_t>(events.size(), choice < 6 ? dice_.roll(9) : 1));
    const std::size_t taken = run.push(some);
    for (const Values& event : some.first(taken)) calls_.push_back({Call::Kind::push, event});
    accepted_ += taken;
    return some.size();
  }

  void check_report(const Run& run, Fault outcome) const {
    const Report report = run.feed->report();
    require(report.accepted == accepted_, "the report counts the accepted");
    require(report.rows == run.lines.size(), "the report counts the rows");
    require(report.partial_rows ==
                static_cast<std::uint64_t>(std::ranges::count(run.lines, true, &Line::partial)),
            "the report counts the partial rows");
    for (const StageReport& stage : report.stages)
      require(stage.filtered + stage.late + stage.discarded <= stage.accepted,
              "a row has one fate in a stage");
    if (outcome != Fault::none) return;
    require(report.stages.back().rows == report.rows, "the last stage gives the rows");
    // A stage may fail on rows that a LIMIT no longer wants, and then discards them.
    if (run.feed->is_satisfied()) return;
    require(report.discarded == 0 || incomplete_ == Incomplete::discard, "emit releases every row");
  }

  void check_against_inline(const Run& run, Fault outcome) const {
    Run plain(query(), {}, sink_throws_at_);
    for (const Call& call : calls_) {
      if (call.kind == Call::Kind::push) plain.push({&call.event, 1});
      if (call.kind == Call::Kind::advance) plain.feed->advance_to(call.event[0]);
      // The inline engine is never drained, so this also shows that it keeps no row back.
      if (call.kind == Call::Kind::drain)
        require(plain.lines.size() == call.lines_after, "a drain gives all that is due");
    }
    const Fault expected = plain.stop(incomplete_);
    if (outcome == Fault::allocation) {
      require(run.lines.size() <= plain.lines.size() &&
                  std::equal(run.lines.begin(), run.lines.end(), plain.lines.begin()),
              "the rows before a failure are right");
      return;
    }
    require(outcome == expected, "it fails as the inline engine does");
    require(run.lines == plain.lines, "the rows are the inline engine's");
    if (outcome != Fault::none || run.feed->is_satisfied()) return;
    const auto counts = [](const StageReport& stage) {
      return std::tuple(stage.accepted, stage.filtered, stage.late, stage.discarded, stage.rows);
    };
    require(std::ranges::equal(run.feed->report().stages, plain.feed->report().stages, {}, counts, counts),
            "the counts are the inline engine's");
  }

  Dice dice_;
  const std::size_t query_ = dice_.roll(kQueries.size());
  const Time lateness_ = dice_.one_in(2) ? 0 : 3;
  const Fault fault_ = static_cast<Fault>(dice_.roll(kFaultNames.size()));
  const std::size_t sink_throws_at_ = fault_ == Fault::sink ? dice_.roll(kMostEvents / 2) : kMostLines;
  const Incomplete incomplete_ = dice_.one_in(3) ? Incomplete::discard : Incomplete::emit;
  const Options options_{.workers = static_cast<int>(dice_.roll(1 + FiberSync::kMostThreads)),
                         .wait = dice_.one_in(2) ? Wait::spin : Wait::sleep,
                         .ring_size = 2,
                         .reserve_keys = dice_.roll(3),
                         .reserve_events = dice_.roll(3)};
  std::vector<Values> events_;
  std::vector<Call> calls_;
  std::uint64_t accepted_ = 0;
};

}  // namespace
}  // namespace weir::test

int main(int argc, char** argv) {
  using namespace weir::test;
  return simulate<Trial>({argv + 1, argv + argc}, 10'000, kFaultNames,
                         [](const Trial& trial) { static_cast<void>(trial.query()); });
}
