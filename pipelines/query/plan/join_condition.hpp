// Takes the condition of a join apart into keys, bounds on time, and the rest.
#pragma once

#include "query/check/checker.hpp"
#include "query/plan/relation.hpp"

namespace weir::detail {

/// Each name in it has the place of its column in its own side.
struct SidePair {
  Syntax left;
  Syntax right;
};

/// The right time less the left one is within these.
struct TimeBounds {
  SidePair times;
  std::optional<Time> least{};
  std::optional<Time> most{};
  std::vector<Syntax> spelled{};  ///< The comparisons that say so.
};

class JoinCondition {
 public:
  JoinCondition(const Relation& left, const Relation& right, const ExpressionChecker& checker);

  /// The left side's fields, then the right side's. They have no slots.
  [[nodiscard]] const Relation& both() const noexcept { return both_; }

  /// A term that AND joins. One that names a column of neither side is an error, or else ignored.
  void add(Syntax conjunct, bool must_be_known);
  void add_shared(const Syntax& name, const std::string& comparison);

  /// Takes out the first pair of times that `suits` accepts.
  std::optional<TimeBounds> take_bounds(const std::function<bool(const TimeBounds&)>& suits,
                                        bool by_equality);
  /// Takes out the equalities between the two sides that `suits` accepts.
  std::vector<SidePair> take_keys(const std::function<bool(const SidePair&)>& suits);
  /// Its names have their places in `both`.
  [[nodiscard]] const std::vector<Syntax>& rest() const noexcept { return conjuncts_; }

  /// The same condition over one side, if all its names are that side's and say so.
  [[nodiscard]] std::optional<Syntax> on_one_side(Syntax condition, bool right) const;

 private:
  enum Sides : std::uint8_t { kNone, kLeft, kRight, kBoth };
  struct Sum;

  bool resolve(Syntax& node, bool must_be_known) const;
  [[nodiscard]] Sides sides_of(const Syntax& node) const;
  [[nodiscard]] Syntax within_side(Syntax node) const;
  bool add_up(const Syntax& node, int sign, Sum& sum) const;
  [[nodiscard]] std::optional<TimeBounds> bounds_in(const Syntax& comparison) const;

  Relation both_;
  std::size_t left_size_;
  const ExpressionChecker& checker_;
  std::vector<Syntax> conjuncts_;
};

}  // namespace weir::detail
