// What readers, the planner and writers agree on about rows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "weir/query/columns.hpp"

namespace weir::detail {

/// One of several inputs that come as one stream of rows, each in its own stretch of the columns.
struct NamedInput {
  std::string name;  ///< If empty, it is what every other stream name means.
  std::size_t first_column = 0;
  std::size_t columns = 0;
  std::optional<std::size_t> time_column{};  ///< Among all the columns.
  std::optional<Time> time_unit{};
  bool is_lookup = false;
};

/// In a row of one input, the columns of the others are null, whatever their `nullable` says. The rows of
/// lookups come before all others, and their time is kDawn.
struct NamedInputs {
  std::vector<NamedInput> all;   ///< Empty if there is just one input, which every stream name means.
  std::size_t which_column = 0;  ///< A long that is never null: the place in `all` of the row's input.
};

/// Where a reader puts each value. The other slots of a row are for the engine to compute.
struct InputLayout {
  std::size_t width = 0;      ///< Words in a row.
  std::vector<Slot> columns;  ///< By input column; kNoSlot where the column need not be read.
  Slot time = kNoSlot;        ///< The event's time in nanoseconds, never null; kNoSlot without a clock.
};

/// A slot for each of `columns` in order, then one for the time if there is a clock.
inline InputLayout whole_layout(std::size_t columns, bool has_clock) {
  InputLayout layout{1, {}};
  for (std::size_t i = 0; i < columns; ++i) layout.columns.push_back(add_slot(layout.width));
  if (has_clock) layout.time = add_slot(layout.width);
  return layout;
}

}  // namespace weir::detail
