// Four percentiles of one argument beside one.
#include "checked/checked_query.hpp"

namespace weir::bench {

void add_percentiles(const Settings& settings) {
  const Input input = Input{1'000'000, 500}.with(settings);
  std::vector<Turn> turns;
  for (const std::vector<double>& fractions : {std::vector{0.99}, std::vector{0.5, 0.9, 0.99, 0.999}}) {
    const std::string count = std::to_string(fractions.size());
    const CheckedQuery tumbling =
        percentiles_over("TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '5' SECOND)", fractions,
                         reference::tumbling_percentiles(5 * kSecond, fractions), {.in_all = 500'000});
    const CheckedQuery sliding = percentiles_over(
        "length(500)", fractions, reference::sliding_percentiles(500, fractions), {.for_each_key = 501});
    turns.push_back({"percentiles/tumbling_" + count, timing_of(tumbling, input)});
    turns.push_back({"percentiles/sliding_" + count, timing_of(sliding, input)});
  }
  add_in_turns(settings, turns);
}

}  // namespace weir::bench
