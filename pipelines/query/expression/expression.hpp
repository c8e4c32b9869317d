// An expression whose names and types are settled. To run, it is compiled: see bytecode.hpp.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include "query/parse/diagnostics.hpp"
#include "weir/query/word.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// Which row a value is read from. The frame holds keys, aggregates and other values of a window.
enum class RowOf : std::uint8_t { event, frame, oldest, newest };

/// Whatever is null as soon as one argument is, is a `call` of a kernel. The rest steer evaluation.
// clang-format off
enum class Code : std::uint8_t {
  constant, read, call,
  is, in, range, logical_not, logical_and, logical_or, choose, choose_by_value, coalesce, nullif,
};
// clang-format on

namespace expr {
struct Kernel;
}

/// The `detail` of a range.
enum RangeFlags : Word { kOpenLow = 1, kOpenHigh = 2, kNegated = 4, kSqlRange = 8 };

struct Expression {
  Code code = Code::constant;
  Type type = Type::integer;
  bool nullable = false;  ///< A constant that is nullable is null.
  RowOf row = RowOf::event;
  /// A constant's value, a read's slot, a range's flags, or whether null matches null.
  Word detail = 0;
  std::vector<Expression> args{};
  Excerpt place{};
  const expr::Kernel* kernel = nullptr;
  std::shared_ptr<const void> state{};  ///< What the kernel compiled from a constant argument.
  // A double that is made of literals is worked out again, exactly, if it meets a decimal.
  std::shared_ptr<const Expression> unfolded{};  ///< What a constant came from, or a literal as a decimal.
  bool is_cast = false;                          ///< Its type was asked for, and so stays.

  [[nodiscard]] bool is_null_constant() const noexcept { return code == Code::constant && nullable; }
  [[nodiscard]] Slot slot() const noexcept { return static_cast<Slot>(detail); }
  [[nodiscard]] bool reads(RowOf wanted) const noexcept;

  /// Whether they always have the same value. Their places may differ.
  friend bool operator==(const Expression& a, const Expression& b) noexcept;
};

struct Value {
  Word word = 0;
  bool null = false;
};

/// By RowOf. Every value of an absent row is null.
using Rows = std::array<const Word*, 4>;

struct Scope {
  Rows rows;
  TextBuffer& text;  ///< Backs the text that evaluation makes.
};

/// An integer overflowed, or a value could not be converted.
class EvaluationError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Compiles the expression and runs it, so it is for a value that is needed once. Throws EvaluationError.
Value evaluate(const Expression& expression, const Scope& scope);

/// Negative, zero or positive. NaN equals itself, and is above every number.
int compare(Type type, Word a, Word b) noexcept;

inline Value read_value(const Word* row, Slot slot) noexcept { return {row[slot], is_null(row, slot)}; }

inline void write_value(Word* row, Slot slot, Value value) noexcept {
  Word& flags = row[slot - slot % kFlagsEvery];
  flags =
      (flags & ~(Word{1} << (slot % kFlagsEvery))) | (static_cast<Word>(value.null) << (slot % kFlagsEvery));
  row[slot] = value.word;
}

/// An expression and the slot that is to hold its value.
struct Assignment {
  Expression value;
  Slot slot = kNoSlot;
};

}  // namespace weir::detail
