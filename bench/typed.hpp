// Runs a typed pipeline as a host would, and keeps every column of every row alive.
#pragma once

#include <weir/weir.hpp>

#include "workloads.hpp"

namespace weir::bench {

/// The pipeline's first aggregate must be `sum(qty)`.
struct KeepColumns {
  void operator()(const auto& row) const {
    std::apply([&](auto... values) { result->emit(values..., row.key); }, row.values);
    if constexpr (requires { row.end; }) weir_floor::keep(row.end);
  }

  Result* result;
};

inline auto by_symbol() { return pipeline<Trade>().key_by(&Trade::sym); }

inline auto moving_pipeline(std::int64_t events) {
  return by_symbol().window(length(events)).aggregate(sum(&Trade::qty), avg(&Trade::px), max(&Trade::px));
}

/// Out of line, so that it knows no more of the engine than a host that keeps one as a member.
void feed_and_stop(Engine<Trade>& engine, Trades trades, Path path);

Result run_typed(const auto& builder, Trades trades, Path path, const Options& options) {
  struct alignas(128) {  // A worker may be the one that writes it.
    Result result;
  } apart;
  const KeepColumns sink{&apart.result};
  Engine<Trade> engine = path == Path::on_workers ? builder.sink_on_workers(sink).start(options)
                                                  : builder.sink(sink).start(options);
  feed_and_stop(engine, trades, path);
  return apart.result;
}

Result run_moving(std::int64_t length, Trades trades, Path path, const Options& options);

}  // namespace weir::bench
