// Puts any cell into its slot of a row, or says why it cannot go there.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/table/cell.hpp"
#include "io/table/cell_rewrites.hpp"
#include "io/table/column_marks.hpp"
#include "io/table/number.hpp"
#include "io/table/source.hpp"
#include "io/time/epoch.hpp"
#include "io/time/time_parser.hpp"

namespace weir::detail {

/// One bound column of one input.
struct ColumnBinding {
  std::size_t field = 0;  ///< Which of a record's cells.
  Slot slot = kNoSlot;
  Type type = Type::text;
  bool is_clock = false;
  bool is_only_clock = false;  ///< Just its time is wanted, so its own type cannot be too narrow.
  bool inferred = false;
  bool may_be_text = false;  ///< The query would also run if the column were text.
  std::string name;
  /// It is of decimals, and should become text if it turns out to hold one that a double would change.
  bool may_be_code = false;
  bool is_key = false;
  bool is_exact_time = false;      ///< A decimal whose last digit is the nanosecond, to which it rounds.
  bool has_long_integers = false;  ///< So a decimal among them must not make it a double.
  ColumnMarks marks{};
  bool is_coarse_time = false;  ///< See `CellRewrites::coarser_by`.
  bool is_time_of_day = false;  ///< It fills no slot, and is joined to the clock's cell.
};

/// All that turns one input's records into rows.
struct InputConversion {
  std::vector<std::string> fields;  ///< The name of each cell of a record.
  std::size_t fields_seen = 0;      ///< The others are JSON keys that may yet come, in any letter case.
  std::vector<ColumnBinding> bindings;
  std::vector<Slot> always_null;  ///< Columns that only other inputs have.
  bool wants_every_key = false;
  bool keeps_spelling = false;
  std::vector<std::uint32_t>
      spelled_columns;  ///< Then, the `SpelledValue::column` of each field that was seen.
  std::size_t width = 0;
  Slot time_slot = kNoSlot;
  Time time_unit = 1;
  Decimals decimals = Decimals::point;
  TimeParser times;
  CellRewrites rewrites{};
  std::uint32_t coarse_spelled_column = SpelledValue::kByName;
  bool is_unit_inferred = false;  ///< Then a time that is evidently in another unit is bad.

  /// The times that need no check of their unit or their range.
  [[nodiscard]] Time least_sure_time() const noexcept {
    return is_unit_inferred ? kEarliestEvident : kDawn + 1;
  }
  [[nodiscard]] Time most_sure_time() const noexcept { return is_unit_inferred ? kLatestEvident : kLastTime; }
};

/// A row is known by its first fault.
inline void add_fault(std::optional<Fault>& first, Fault fault) {
  if (first) {
    first->lacks_only_time = false;
  } else {
    first = std::move(fault);
  }
}

/// "px double".
std::string schema_entry(const std::string& name, Type type);
/// "--schema 'px double'".
std::string schema_option(const std::string& name, Type type);

class CellConverter {
 public:
  explicit CellConverter(const InputConversion& conversion) : plan_(conversion) {}

  /// Returns the fault, if there is one. The clock's cell sets the row's time even so: kDawn if it has none.
  std::optional<Fault> store(const ColumnBinding& binding, Cell cell, Decimals decimals, Word* row,
                             TextBuffer& long_text);

 private:
  std::optional<Fault> store_number(const ColumnBinding& binding, std::string_view text, Decimals decimals,
                                    Word* row, TextBuffer& long_text);
  std::optional<Fault> store_time(const ColumnBinding& binding, std::string_view text,
                                  const ParsedNumber& number, Word* row) const;
  std::optional<Fault> store_timestamp(const ColumnBinding& binding, std::string_view text, Word* row) const;

  const InputConversion& plan_;
  std::string decoded_;
  std::string plain_;
};

}  // namespace weir::detail
