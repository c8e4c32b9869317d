// How rows get from one stage to the next.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/expression/preparer.hpp"
#include "weir/query/columns.hpp"
#include "weir/windows/trail.hpp"

namespace weir::detail {

inline constexpr std::size_t kNoBus = ~std::size_t{0};

struct SlotCopy {
  Slot from;
  Slot to;
};

/// A row is late, and goes no further, if its time is complete already.
struct Guard {
  Slot time;
  Trail trail;
};

/// For UNNEST: where the array is on one bus, and where the values of each element go on the next.
struct ElementSlots {
  Slot array;
  std::string name;      ///< As in Unnest.
  std::string spelling;  ///< Of the array.
  std::vector<OutputColumn> parts{};
};

struct Reader {
  enum class Kind : std::uint8_t {
    stage,  ///< Takes the row as it is.
    left,   ///< A side of a join, which takes copies, as a bus does.
    right,
    bus,
    sink,
  };

  Kind kind = Kind::stage;
  std::size_t target = 0;
  Slot gate = kNoSlot;  ///< It reads only the rows that have 1 here.
  std::optional<Guard> guard{};
  std::vector<SlotCopy> copies{};
  /// Makes an input row of a late one. Empty on the first bus, whose rows are such already.
  std::vector<SlotCopy> late_row{};
  std::optional<ElementSlots> elements{};  ///< A bus then gets a row for each.
};

/// The rows of the input, of a stage or of a union, with room for all that their readers compute. A select
/// that only filters and computes is just one more step here, whose result is a gate and some slots.
struct Bus {
  std::size_t width = 1;
  Slot clock = kNoSlot;
  Slot partial = kNoSlot;
  std::vector<SlotCopy> from_frame;  ///< If a stage's rows come on it.
  std::vector<Preparation> steps;
  std::vector<Reader> readers;

  std::optional<std::uint64_t> limit;  ///< No more rows than this get on it.
  bool limit_ends_input = false;
};

}  // namespace weir::detail
