// Works out what a query needs of each event before any window sees it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/expression/expression.hpp"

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

/// Text that a call makes lasts until the next. The Preparation must outlive this.
class Preparer {
 public:
  static constexpr std::size_t kMostRows = 128;

  Preparer(const Preparation& steps, std::size_t width, const TextReserve& reserve);

  /// If not, there is no need to call `prepare`.
  [[nodiscard]] bool has_work() const noexcept { return has_work_; }

  /// Throws EvaluationError.
  void prepare(Word* row);

  /// For at most kMostRows, back to back. Returns how many are ready, which is fewer than `count` only
  /// if the next one fails, for the cause in `fault`.
  std::size_t prepare(Word* rows, std::size_t count);
  [[nodiscard]] const std::string& fault() const noexcept { return fault_; }

 private:
  void fill(Word* row);

  const Preparation& steps_;
  std::size_t width_;
  bool has_work_;
  TextBuffer text_;
  std::string fault_;
};

}  // namespace weir::detail
