// approx_percentile beside sum, of the same prices in the same windows.
#include <cmath>

#include "checked/checked_query.hpp"

namespace weir::bench {
namespace {

constexpr double kSketchedFraction = 0.99;
constexpr std::size_t kSketchedLength = 500;
constexpr std::chrono::seconds kSketchedSpan{5};

using HeldTrades = std::span<const reference::Arrival>;
using Recompute = double (*)(HeldTrades held);

double sum_by_hand(HeldTrades held) {
  double total = 0;
  for (const Trade& trade : held) total += trade.px;
  return total;
}

/// The value at the rank, to the seven significant bits that a sketch keeps.
double sketch_by_hand(HeldTrades held) {
  std::vector<double> prices;
  for (const Trade& trade : held) prices.push_back(trade.px);
  const auto at = prices.begin() + static_cast<int>(kSketchedFraction * static_cast<double>(held.size() - 1));
  std::ranges::nth_element(prices, at);
  const int dropped = std::ilogb(*at) - 6;
  return std::ldexp(std::round(std::ldexp(*at, -dropped)), dropped);
}

void add_value(Result& rows, std::int64_t sym, double value) {
  reference::add_row(rows, sym, 0, reference::with_percentile(0, value));
}

reference::Model recomputed(bool slides, Recompute recompute) {
  return [=](const reference::History& history, Result& rows) {
    const HeldTrades all = history.arrivals;
    const auto bucket = [&](std::size_t i) { return all[i].ts / (kSketchedSpan.count() * kSecond); };
    for (std::size_t begin = 0, end = 1; end <= all.size(); ++end) {
      if (!slides && end < all.size() && bucket(end) == bucket(begin)) continue;
      add_value(rows, history.sym, recompute(all.subspan(begin, end - begin)));
      if (!slides || end - begin == kSketchedLength) begin = slides ? begin + 1 : end;
    }
  };
}

struct CheckValue {
  void operator()(const auto& row) const { add_value(*result, row.key, std::get<0>(row.values)); }

  Result* result;
};

void add_both_ways(std::vector<Turn>& turns, const Input& input, const std::string& name,
                   const std::string& item, auto aggregate, Recompute recompute) {
  const auto add_window = [&](bool slides, const std::string& text, auto typed, Held held) {
    const std::string ending = (slides ? "_sliding_" : "_tumbling_") + name;
    CheckedQuery checked = doubles_over(text, item, recomputed(slides, recompute), held);
    turns.push_back({"sketches/query" + ending, timing_of(checked, input)});
    checked.start = start_of<CheckValue>(typed.key_by(&Trade::sym).aggregate(aggregate));
    turns.push_back({"sketches/typed" + ending, timing_of(checked, input)});
  };
  add_window(false, "TUMBLE(TABLE Trade, DESCRIPTOR(ts), " + std::to_string(kSketchedSpan.count()) + " sec)",
             pipeline<Trade>().time_by(&Trade::ts).window(tumble(kSketchedSpan)), {.in_all = 500'000});
  add_window(true, "length(" + std::to_string(kSketchedLength) + ")",
             pipeline<Trade>().window(length(kSketchedLength)), {.for_each_key = kSketchedLength + 1});
}

}  // namespace

void add_sketches(const Settings& settings) {
  const Input input = Input{1'000'000, 500}.with(settings);
  std::vector<Turn> turns;
  add_both_ways(turns, input, "sum", "sum(px)", sum(&Trade::px), sum_by_hand);
  add_both_ways(turns, input, "approx", "approx_percentile(px, " + std::to_string(kSketchedFraction) + ")",
                approx_percentile(&Trade::px, kSketchedFraction), sketch_by_hand);
  add_in_turns(settings, turns);
}

}  // namespace weir::bench
