// Expressions run as a flat program of typed steps, in which nulls and short circuits are jumps, and every
// jump goes forward. For one row, each step calls the next. By column, each step loops over the rows that
// have reached it, and those that jump wait in a list until the program gets to their step.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "query/expression/expression.hpp"

namespace weir::detail::expr {

/// Where values are kept. The first four are RowOf's.
enum class Bank : std::uint32_t { event, frame, oldest, newest, target, scratch };

struct Address {
  Bank bank;
  Slot slot;

  friend bool operator==(Address, Address) = default;
};

/// Which of these it is was settled when the step's functions were chosen.
union Operand {
  Address at;
  Word constant;
};

/// Words from the first row of a batch. Scratch has the stride of the rows, so one offset serves both.
using RowOffset = std::uint32_t;
inline constexpr std::size_t kMostRowsAtOnce = 128;

struct RowList {
  std::size_t size = 0;
  std::array<RowOffset, kMostRowsAtOnce> rows{};
};

/// Where a kernel builds text, or copies it to be parsed.
class Workspace {
 public:
  void reserve(const TextReserve& room) {
    text_.reserve(room.bytes);
    capacity_ = text_.capacity();
    grown_ = room.grown;
  }

  std::string& take() noexcept {
    if (std::exchange(capacity_, text_.capacity()) != text_.capacity() && grown_ != nullptr)
      grown_->fetch_add(1, std::memory_order::relaxed);
    text_.clear();
    return text_;
  }

 private:
  std::string text_;
  std::size_t capacity_ = 0;
  std::atomic<std::uint64_t>* grown_ = nullptr;
};

/// What steps act on.
struct Machine {
  [[nodiscard]] Word*& operator[](Bank bank) noexcept { return banks[static_cast<std::size_t>(bank)]; }

  std::array<Word*, 6> banks{};
  TextBuffer text;

  // Only by column:
  std::span<const RowOffset> active;  ///< The rows that have reached this step, in no set order.
  RowOffset* spare = nullptr;         ///< Room for the next `active`. It may be where this one is.
  RowList* lists = nullptr;
  Word nulls = 0;  ///< All the batch's words of null flags, or'ed. A clear bit saves looking at each row.

  Workspace workspace;
};

/// The index of a step, or one of the two ends.
using StepIndex = std::int32_t;
inline constexpr StepIndex kPassed = -1;
inline constexpr StepIndex kRejected = -2;

/// An index into Machine::lists. Nothing is ever taken from the first.
using ListIndex = std::uint32_t;
inline constexpr ListIndex kNoList = 0;

/// What a kernel may need to know of the expression that it works out.
struct CallSite {
  Excerpt place;
  Type from;  ///< Of the first argument.
  Type to;
  std::shared_ptr<const void> state;
};

inline constexpr std::size_t kMostOperands = 3;

struct Step {
  /// Runs on until a step jumps, and says where to.
  using ForRow = StepIndex (*)(const Step*, Machine&);
  using ForColumn = void (*)(const Step&, Machine&);

  ForRow for_row = nullptr;
  ForColumn for_column = nullptr;
  std::array<Operand, kMostOperands> operands{};
  Address result{};
  const CallSite* site = nullptr;
  StepIndex jump = kPassed;
  ListIndex leavers = kNoList;   ///< Where the rows that jump wait.
  ListIndex arrivals = kNoList;  ///< Where the rows that jumped to this step are waiting.
  bool jumps_if = false;
};

/// The functions that a step can be given, to do one thing.
struct Action {
  std::array<Step::ForRow, 2> for_row{};  ///< By Step::jumps_if.
  Step::ForColumn for_column = nullptr;
};

/// It does not change once made, so threads can share it.
struct Bytecode {
  std::vector<Step> steps;
  std::deque<CallSite> sites;
  std::size_t width = 1;         ///< The stride of rows.
  std::size_t rows_at_once = 1;  ///< Few enough for the scratch to stay in the cache.
  std::size_t scratch_words = 0;
  std::size_t lists = 1;
  bool heeds_nulls = false;
  bool makes_text = false;
};

}  // namespace weir::detail::expr
