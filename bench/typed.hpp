// Typed pipelines over the trades, with a sink that keeps every column of every row alive.
#pragma once

#include "host.hpp"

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
inline auto by_symbol_and_time() { return by_symbol().time_by(&Trade::ts); }

inline auto moving_pipeline(std::int64_t events) {
  return by_symbol().window(length(events)).aggregate(sum(&Trade::qty), avg(&Trade::px), max(&Trade::px));
}

/// Builds the pipeline that `make` gives and feeds it through `.local()`, in one function.
template <class Make>
std::function<Result(Trades, const Options&)> local_of(Make make) {
  return [make](Trades trades, const Options& options) {
    Result result;
    auto engine = make().sink(KeepColumns{&result}).local(options);
    for (const Trade& trade : trades) engine.push(trade);
    engine.stop();
    return result;
  };
}

}  // namespace weir::bench
