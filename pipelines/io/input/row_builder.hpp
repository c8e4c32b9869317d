// Converts the cells of a record into a row.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/input/cell.hpp"
#include "io/input/chunk.hpp"
#include "io/input/number.hpp"
#include "io/input/swar.hpp"
#include "io/time/epoch.hpp"
#include "io/time/time_parser.hpp"

namespace weir::detail {

/// One bound column of one input.
struct Binding {
  std::size_t field = 0;  ///< Which of a record's cells.
  Slot slot = kNoSlot;
  Type type = Type::text;
  bool is_clock = false;
  bool inferred = false;
  bool may_be_text = false;  ///< The query would also run if the column were text.
  std::string name;
};

/// All that turns one input's records into rows.
struct Conversion {
  std::vector<std::string> fields;  ///< The name of each cell of a record.
  std::size_t fields_seen = 0;      ///< The others are JSON keys that may yet come, in any letter case.
  std::vector<Binding> bindings;
  std::vector<Slot> always_null;  ///< Columns that only other inputs have.
  std::size_t width = 0;
  Slot time_slot = kNoSlot;
  Time time_unit = 1;
  Decimals decimals = Decimals::point;
  TimeParser times;
};

class RowBuilder {
 public:
  explicit RowBuilder(const Conversion& conversion) : plan_(conversion) {}

  /// Empties `chunk` of rows; the calls that follow fill it.
  void start(Chunk& chunk);

  /// Adds a row, or else a rejected record. `cells` has one for each field.
  void add(const Cell* cells, Extent extent) {
    Chunk& chunk = *chunk_;
    const std::size_t count = chunk.count;
    if (count == chunk.extents.size()) [[unlikely]] {
      grow();
    }
    Word* row = chunk.rows.data() + count * plan_.width;
    row[0] = 0;
    if (has_unusual_nulls_) [[unlikely]] {
      reset_nulls(row);
    }
    for (const Binding& binding : plan_.bindings) {
      const Cell& cell = cells[binding.field];
      if (!convert_common(binding, cell, row) && !convert(binding, cell, row, extent)) [[unlikely]] {
        return;
      }
    }
    chunk.extents[count] = extent;
    chunk.count = count + 1;
  }

  void reject(Extent extent, Fault fault);

 private:
  /// Does what `convert` would, for the cells that make up nearly all input, or returns false.
  bool convert_common(const Binding& binding, const Cell& cell, Word* row) const noexcept {
    if (cell.size == 0) return false;
    if (binding.type == Type::integer) {
      std::int64_t value = 0;
      if (!swar::parse_integer(cell.data, cell.size, value)) return false;
      row[binding.slot] = word_of(value);
      if (!binding.is_clock) return true;
      const bool wrapped = __builtin_mul_overflow(value, plan_.time_unit, &value);
      row[plan_.time_slot] = word_of(value);
      return !wrapped && value > kDawn && value <= kLastTime;
    }
    if (binding.type == Type::real) {
      double value = 0;
      if (binding.is_clock || !swar::parse_real(cell.data, cell.size, decimal_mark_, value)) return false;
      row[binding.slot] = word_of(value);
      return true;
    }
    return binding.type == Type::text && cell.size <= kShortText && !cell.is_escaped() &&
           cell.data[0] > ' ' && cell.data[cell.size - 1] > ' ' &&
           swar::pack_text(cell.data, cell.size, row[binding.slot]);
  }

  /// False if it rejected the record.
  bool convert(const Binding& binding, Cell cell, Word* row, Extent extent);

  // These return the fault, if there is one.
  std::optional<Fault> store(const Binding& binding, Cell cell, Word* row);
  std::optional<Fault> store_number(const Binding& binding, std::string_view text, Word* row);
  std::optional<Fault> store_timestamp(const Binding& binding, std::string_view text, Word* row) const;

  void grow();
  void reset_nulls(Word* row) const noexcept;

  const Conversion& plan_;
  const char decimal_mark_ = plan_.decimals == Decimals::comma ? ',' : '.';
  const bool has_unusual_nulls_ = plan_.width > kFlagsEvery || !plan_.always_null.empty();
  Chunk* chunk_ = nullptr;
  std::string decoded_;
  std::string plain_;
};

}  // namespace weir::detail
