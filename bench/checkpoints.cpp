// weir_checkpoint_bench FOLDER [KEYS]
//
// What a checkpoint of one-minute bars costs: the pause, the writing, the resume, and the pushes that follow.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <numeric>
#include <random>
#include <weir/query.hpp>
#include <weir/weir.hpp>

namespace {

using namespace std::chrono_literals;
constexpr int kRounds = 7;

struct Trade {
  std::int64_t ts;
  weir::Symbol sym;
  double px;
  std::int64_t qty;
};

/// Of the rows, in their order.
struct Digest {
  void add(double open, double high, double low, double close, std::int64_t volume) noexcept {
    value = value * 31 + static_cast<std::uint64_t>(open + 3 * high + 5 * low + 7 * close) + volume;
    ++rows;
  }
  friend bool operator==(const Digest&, const Digest&) = default;

  std::uint64_t value = 0;
  std::uint64_t rows = 0;
};

/// One for each key, in no order.
std::vector<Trade> trades_of(std::size_t keys, const std::string& prefix) {
  std::mt19937 random(1);
  std::vector<Trade> trades;
  trades.reserve(keys);
  for (std::size_t key = 0; key < keys; ++key)
    trades.push_back({0, prefix + std::to_string(key), static_cast<double>(random() % 10'000), 1});
  std::ranges::shuffle(trades, random);
  return trades;
}

double milliseconds_of(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// An engine that saves takes turns with one that never does. False if a resumed one's rows are not the same.
bool measure(const char* name, const auto& pipeline_into, const std::vector<Trade>& trades, int workers,
             const std::string& path) {
  const weir::Options options{.workers = workers, .reserve_keys = trades.size()};
  const auto push_all = [&](weir::Engine<Trade>& engine) {
    return milliseconds_of([&] {
      for (const Trade& trade : trades) engine.push(trade);
      engine.drain();
    });
  };
  Digest wanted;
  Digest unused;
  auto plain = pipeline_into(wanted).start(options);
  auto saving = pipeline_into(unused).start(options);
  std::vector<double> pauses, writes, copies, resumes, pushes;
  for (int round = 0; round <= kRounds; ++round) {
    const double with_saves = push_all(saving);
    pushes.push_back(with_saves / push_all(plain));
    pauses.push_back(milliseconds_of([&] { saving.start_save(path); }));
    writes.push_back(milliseconds_of([&] { saving.finish_save(); }));
  }
  plain.stop();
  const std::vector<char> bytes(std::filesystem::file_size(path), 1);
  std::vector<char> copy = bytes;
  bool is_right = wanted.rows == trades.size();
  for (int round = 0; round < kRounds; ++round) {
    copies.push_back(milliseconds_of([&] { std::ranges::copy(bytes, copy.begin()); }));
    Digest got;
    weir::Engine<Trade> resumed;
    resumes.push_back(
        milliseconds_of([&] { resumed = pipeline_into(got).resume(path, {.workers = 2 - workers}); }));
    resumed.stop();
    is_right &= got == wanted && copy == bytes;
  }
  std::printf("| %s | %d | %.0f | %.0f | %.0f | %.1f | %.0f | %.0f | %.2f |%s\n", name, workers,
              static_cast<double>(bytes.size()) / 1e6, pauses.front(), median(pauses),
              median(pauses) / median(copies), median(writes), median(resumes), median(pushes),
              is_right ? "" : " WRONG ROWS");
  return is_right;
}

auto typed_bars(Digest& digest) {
  return weir::pipeline<Trade>()
      .key_by(&Trade::sym)
      .time_by(&Trade::ts)
      .window(weir::tumble(1min))
      .aggregate(weir::first(&Trade::px), weir::max(&Trade::px), weir::min(&Trade::px),
                 weir::last(&Trade::px), weir::sum(&Trade::qty))
      .sink([&digest](const auto& row) { std::apply([&](auto... all) { digest.add(all...); }, row.values); });
}

auto query_bars(Digest& digest) {
  const auto fields = weir::fields<Trade>()
                          .time("ts", &Trade::ts)
                          .add("sym", &Trade::sym)
                          .add("px", &Trade::px)
                          .add("qty", &Trade::qty);
  return weir::query(
             "SELECT first(px), max(px), min(px), last(px), sum(qty) FROM T "
             "GROUP BY sym, time_bucket(INTERVAL '1 minute', ts)",
             fields)
      .sink([&digest](const weir::QueryRow& row) {
        digest.add(row.get<double>(0), row.get<double>(1), row.get<double>(2), row.get<double>(3),
                   row.get<std::int64_t>(4));
      });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: weir_checkpoint_bench FOLDER [KEYS]\n", stderr);
    return 2;
  }
  const std::string path = std::string(argv[1]) + "/bench.ckpt";
  const std::size_t keys = argc > 2 ? std::stoul(argv[2]) : 1'000'000;
  std::puts(
      "| bars | workers | MB | first pause, ms | later pauses, ms | over a copy of the bytes | writing, ms "
      "| resuming, ms | pushes, over an engine that never saves "
      "|\n|---|---:|---:|---:|---:|---:|---:|---:|---:|");
  bool is_right = true;
  for (const int workers : {0, 1}) {
    is_right &= measure("typed", typed_bars, trades_of(keys, "US0000"), workers, path);
    is_right &= measure("a query, keys of up to 7 bytes", query_bars, trades_of(keys, "S"), workers, path);
    is_right &=
        measure("a query, keys of up to 12 bytes", query_bars, trades_of(keys, "US0000"), workers, path);
  }
  std::filesystem::remove(path);
  return is_right ? 0 : 1;
}
