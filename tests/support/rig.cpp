#include "support/rig.hpp"

#include <array>
#include <bit>
#include <random>
#include <tuple>

namespace weir::test {

bool operator==(const Bar& a, const Bar& b) {
  const auto fields = [](const Bar& bar) {
    const std::array reals{bar.sum,  bar.min,      bar.max,  bar.first,
                           bar.last, bar.variance, bar.vwap, bar.median};
    return std::tuple(bar.key, bar.size, bar.time, bar.partial, bar.volume, bar.start, bar.end,
                      std::bit_cast<std::array<std::uint64_t, reals.size()>>(reals));
  };
  return fields(a) == fields(b);
}

std::vector<Pipeline> ordered_pipelines() {
  return {with_length(5),  with_length_batch(7),      with_time_window(50), with_sort(4),
          with_tumble(40), with_cumulate(20, 80, 10), with_hop(20, 60, 5),  with_session(15, 10)};
}

std::vector<Tick> busy_stream(std::size_t ticks, std::uint64_t keys) {
  std::mt19937_64 random(ticks);
  const auto below = [&](std::uint64_t limit) { return static_cast<std::int64_t>(random() % limit); };
  std::vector<Tick> stream(ticks);
  std::int64_t now = 0;
  for (Tick& tick : stream) {
    now += below(500) == 0 ? 200 : below(3);
    tick = {now - (below(10) == 0 ? below(100) : 0), random() % keys, static_cast<double>(below(1000)) / 10,
            1 + below(9)};
  }
  return stream;
}

Rig::Rig(const Pipeline& pipeline, const Options& options)
    : hooks{.sink =
                [this](const Bar& row) {
                  if (before_row) before_row(row);
                  rows.push_back(row);
                },
            .on_late = [this](const Tick& tick) { late.push_back(tick); },
            .on_snapshot = [this](const Tick& tick) { held.push_back(tick); }},
      engine(pipeline(hooks, options)) {}

std::size_t Rig::push(const std::vector<Tick>& ticks) {
  std::size_t accepted = 0;
  for (const Tick& tick : ticks) accepted += engine.push(tick) == Push::accepted ? 1 : 0;
  return accepted;
}

std::vector<Bar> rows_of(const Pipeline& pipeline, const std::vector<Tick>& ticks, const Options& options) {
  Rig rig(pipeline, options);
  rig.push(ticks);
  rig.engine.stop();
  return std::move(rig.rows);
}

}  // namespace weir::test
