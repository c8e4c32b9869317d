// What readers, the planner and writers agree on about rows.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "weir/options.hpp"
#include "weir/query/word.hpp"
#include "weir/time.hpp"

namespace weir::detail {

struct Column {
  std::string name;
  Type type = Type::text;
  bool nullable = true;
};

/// Where a reader puts each value. The other slots of a row are for the engine to compute.
struct InputLayout {
  std::size_t width = 0;      ///< Words in a row.
  std::vector<Slot> columns;  ///< By input column; kNoSlot where the column need not be read.
  Slot time = kNoSlot;        ///< The event's time in nanoseconds, never null; kNoSlot without a clock.
};

struct OutputColumn {
  std::string name;
  Type type = Type::text;
  Slot slot = kNoSlot;
};

/// A result. It and its text are valid during the call that is given it.
struct OutputRow {
  const Word* words = nullptr;
  Time time = kDawn;  ///< The clock, or kDawn if there is none.
  Op op = Op::insert;
  bool partial = false;
};

}  // namespace weir::detail
