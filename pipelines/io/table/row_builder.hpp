// Fills a chunk with rows, given the cells of its records.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "io/table/cell_converter.hpp"
#include "io/table/chunk.hpp"
#include "io/table/plain_records.hpp"

namespace weir::detail {

/// Converts a few records at a time, column by column: each loop then does one thing, from registers.
class RowBuilder {
 public:
  /// So few that their text and rows stay in the first-level cache from one column to the next.
  static constexpr std::size_t kMostRecords = 128;

  explicit RowBuilder(const InputConversion& conversion);

  /// The calls between these two replace the rows of `chunk`. Each record becomes a row or is rejected.
  void start(Chunk& chunk);
  void finish() { flush(); }

  /// `cells` has one for each field.
  void add(const Cell* cells, Extent extent) {
    Cell* held = &held_cells_[held_];
    for (const ColumnBinding& binding : plan_.bindings) {
      *held = cells[binding.field];
      held += kMostRecords;
    }
    held_extents_[held_] = extent;
    if (++held_ == kMostRecords) flush();
  }

  /// Up to kMostRecords, without copying their cells.
  void add(const PlainRecords& records);

  void reject(Extent extent, Fault fault);

 private:
  void flush();
  void hold(const PlainRecords& records);
  void rewrite_held(std::size_t count);

  template <class Cells>
  void convert_column(const ColumnBinding& binding, Cells cells, Word* rows, std::size_t count);
  template <class Cells, class Shortcut>
  void convert_cells(const ColumnBinding& binding, Cells cells, Shortcut shortcut, Word* rows,
                     std::size_t count);
  void convert_unusual(const ColumnBinding& binding, Cell cell, Word* row, const Word* rows);
  Word* make_rows(std::size_t count);
  void keep_good_rows(std::size_t count);

  const InputConversion& plan_;
  CellConverter converter_;
  Chunk* chunk_ = nullptr;

  std::size_t held_ = 0;
  std::vector<Cell> held_cells_;  // kMostRecords for each binding.
  std::array<Extent, kMostRecords> held_extents_;
  std::vector<std::string> rewritten_;  // What held cells point into, if they were changed.

  std::vector<std::optional<Fault>> faults_;  // By record; empty while all are good.
};

}  // namespace weir::detail
