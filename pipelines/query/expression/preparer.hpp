// Works out what a query needs of each event before any window sees it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/expression/interpreter.hpp"

namespace weir::detail {

/// What the feeding thread computes in each row's spare slots, in this order. Workers then only read
/// slots, and an expression that fails does so where the row can be named.
struct Preparation {
  std::vector<Assignment> identity;  ///< The id, and the flag in `retracts`. A retraction needs no more.
  std::optional<Expression> filter;
  std::vector<Assignment> for_windows;
  std::vector<Slot> required;  ///< A null in one of these drops the event, as the filter does.
  std::optional<Expression> where;
  std::vector<Assignment> for_select;

  Slot retracts = kNoSlot;
  Slot passes = kNoSlot;    ///< Set to 1 or 0; kNoSlot if every event does.
  Slot selected = kNoSlot;  ///< Likewise, for `where`.
};

/// Text that a call makes lasts until the next. Rows may be reused, but only this may flag its slots as null.
class Preparer {
 public:
  static constexpr std::size_t kMostRows = expr::kMostRowsAtOnce;

  Preparer(const Preparation& steps, std::size_t width, const TextReserve& reserve);

  /// If not, there is no need to call `prepare`.
  [[nodiscard]] bool has_work() const noexcept { return has_work_; }

  /// Throws EvaluationError.
  WEIR_INLINE void prepare(Word* row) {
    interpreter_.forget_text();
    fill(row);
  }

  /// For at most kMostRows, back to back. Returns how many are ready, which is fewer than `count` only
  /// if the next one fails, for the cause in `fault`.
  std::size_t prepare(Word* rows, std::size_t count);
  [[nodiscard]] const std::string& fault() const noexcept { return fault_; }

 private:
  WEIR_INLINE void fill(Word* row) {
    interpreter_.bind(row);
    const bool passes = interpreter_.run();
    if (passes_ != kNoSlot) row[passes_] = passes ? 1 : 0;
  }
  bool fill_by_column(Word* rows, std::size_t count);
  std::size_t fill_by_row(Word* rows, std::size_t count);

  expr::Interpreter interpreter_;
  Slot passes_;
  bool has_work_;
  bool has_just_failed_ = false;
  std::string fault_;
};

}  // namespace weir::detail
