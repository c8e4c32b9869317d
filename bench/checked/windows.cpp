// Every kind of window on the same trades, so that a slow one shows.
#include "checked/checked_query.hpp"

namespace weir::bench {
namespace {

std::vector<std::pair<std::string, CheckedQuery>> every_window() {
  namespace model = reference;
  constexpr Held kHundredAndOneSecond{.for_each_key = 101, .in_all = kOneSecond.in_all};
  constexpr model::KeyOf kQty = [](const Trade& trade) { return trade.qty; };
  constexpr model::KeyOf kLastDigits = [](const Trade& trade) { return trade.qty % 100; };
  return {
      {"length", totals_over("length(100)", model::length(100), kHundredEach)},
      {"keepall", totals_over("keepall", model::keepall())},
      {"lastevent", totals_over("lastevent", model::length(1), {.for_each_key = 2})},
      {"time", totals_over("time(1 sec)", model::time(kSecond), kOneSecond)},
      // Among 1,000 keys, a pause of 50 ms comes after about 150 events.
      {"time_accum",
       totals_over("time_accum(50 msec)", model::time_accum(50 * kMillisecond), {.for_each_key = 200})},
      {"ext_timed", totals_over("ext_timed(ts, 1 sec)", model::ext_timed(kSecond),
                                {.for_each_key = 2, .in_all = kOneSecond.in_all})},
      {"time_order", totals_over("time_order(ts, 1 sec)", model::time_order(kSecond), kOneSecond)},
      {"timetolive", totals_over("timetolive(ts + 1 sec)", model::time(kSecond), kOneSecond)},
      {"unique", totals_over("unique(qty % 100)", model::unique(kLastDigits), kHundredEach)},
      {"sort", totals_over("sort(100, px desc)", model::sort(100), kHundredEach)},
      {"rank", totals_over("rank(qty, 100, px desc)", model::rank(kQty, 100), kHundredEach)},
      {"expr", totals_over("expr(current_count <= 100)", model::length(100), kHundredEach)},
      {"firstlength", totals_over("firstlength(100)", model::firstlength(100))},
      {"firstevent", totals_over("firstevent", model::firstlength(1))},
      {"firsttime", totals_over("firsttime(1 sec)", model::firsttime(kSecond))},
      {"firstunique", totals_over("firstunique(qty % 100)", model::firstunique(kLastDigits), kHundredEach)},
      {"length_batch", totals_over("length_batch(100)", model::length_batch(100))},
      {"time_batch", totals_over("time_batch(1 sec)", model::time_batch(kSecond))},
      {"time_length_batch",
       totals_over("time_length_batch(1 sec, 100)", model::time_length_batch(kSecond, 100))},
      {"ext_timed_batch", totals_over("ext_timed_batch(ts, 1 sec)", model::ext_timed_batch(kSecond))},
      // It holds the batch that waits, and the one before.
      {"expr_batch",
       totals_over("expr_batch(current_count >= 100)", model::length_batch(100), {.for_each_key = 200})},
      {"intersection",
       totals_over("length(100)#time(1 sec)", model::length_and_time(100, kSecond), kHundredEach)},
      {"union", totals_over("length(100)#time(1 sec) retain-union", model::length_or_time(100, kSecond),
                            kHundredAndOneSecond)},
      {"tumble",
       totals_over("TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND)", model::hop(kSecond, kSecond))},
      {"hop", totals_over("HOP(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '5' SECOND)",
                          model::hop(kSecond, 5 * kSecond))},
      {"cumulate",
       totals_over("CUMULATE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '5' SECOND)",
                   model::cumulate(kSecond, 5 * kSecond))},
      {"session", totals_over("SESSION(TABLE Trade PARTITION BY sym, DESCRIPTOR(ts), INTERVAL '0.05' SECOND)",
                              model::session(50 * kMillisecond))},
  };
}

}  // namespace

void add_windows(const Settings& settings) {
  const Input input = Input{1'000'000, 1'000}.with(settings);
  std::vector<Turn> turns;
  for (const auto& [name, query] : every_window())
    turns.push_back({"window/" + name, timing_of(query, input)});
  add_in_turns(settings, turns);
}

// A group that a release does not touch gives no row, so the flag changes no row here. Each key is idle in
// nearly all of its 500 periods.
void add_force_update(const Settings& settings) {
  const Input input = Input{500'000, 100'000}.with(settings);
  const reference::Model model = reference::time_batch(10 * kMillisecond);
  add_in_turns(settings, {{"force_update/off", timing_of(totals_over("time_batch(10 msec)", model), input)},
                          {"force_update/on",
                           timing_of(totals_over("time_batch(10 msec, 'FORCE_UPDATE')", model), input)}});
}

}  // namespace weir::bench
