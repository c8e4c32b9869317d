// Several inputs, each with columns of its own, as one source: see NamedInputs.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/source.hpp"

namespace weir::detail {

struct NamedSource {
  std::string name;
  bool is_lookup = false;
  std::unique_ptr<Source> source;
};

/// The order in which an earlier run took its rows.
struct RecordedOrder {
  /// Has one column, of longs: for each row, the number of its input. Also has the moves of the clock.
  std::unique_ptr<Source> source;
  /// By that number, the input's place among those that are merged now, or nothing if it is left out.
  std::vector<std::optional<std::size_t>> inputs;
};

/// Reads the lookups whole, and then merges the streams, of which all or none have a clock. With `order`,
/// which covers every stream, rows come as it says. Notes and `Fault::wider` begin with the input's name.
std::unique_ptr<Source> merge_inputs(std::vector<NamedSource> inputs, const MergeRules& rules,
                                     std::optional<RecordedOrder> order = std::nullopt);

/// The hidden column of `NamedInputs::which_column`.
Column which_column();

/// "quotes.bid", or "bid" for the input with no name.
std::string qualified_name(std::string_view input, std::string_view column);

}  // namespace weir::detail
