#include "query/plan/join_condition.hpp"

#include <algorithm>

#include "query/plan/expansion.hpp"

namespace weir::detail {
namespace {

Syntax comparing(const std::string& comparison, Syntax left, Syntax right, const Excerpt& place) {
  return {Syntax::Kind::operation, comparison, place, {std::move(left), std::move(right)}};
}

void narrow(TimeBounds& bounds, const TimeBounds& more) {
  if (more.least) bounds.least = std::max(*more.least, bounds.least.value_or(kDawn));
  if (more.most) bounds.most = std::min(*more.most, bounds.most.value_or(kNever));
  bounds.spelled.insert(bounds.spelled.end(), more.spelled.begin(), more.spelled.end());
}

}  // namespace

/// Times with their signs, and constants.
struct JoinCondition::Sum {
  std::vector<std::pair<int, const Syntax*>> times;
  std::vector<std::pair<int, const Syntax*>> constants;
};

JoinCondition::JoinCondition(const Relation& left, const Relation& right, const ExpressionChecker& checker)
    : both_{.fields = left.fields}, left_size_(left.fields.size()), checker_(checker) {
  both_.fields.insert(both_.fields.end(), right.fields.begin(), right.fields.end());
}

bool JoinCondition::resolve(Syntax& node, bool must_be_known) const {
  if (node.kind == Syntax::Kind::name) {
    node.column = must_be_known ? both_.require(node) : both_.find(node);
    return node.column.has_value();
  }
  bool known = !is_aggregate_call(node) || must_be_known;
  for_each_child(node, [&](Syntax& child) { known = resolve(child, must_be_known) && known; });
  return known;
}

void JoinCondition::add(Syntax conjunct, bool must_be_known) {
  if (!resolve(conjunct, must_be_known)) return;
  const auto& args = conjunct.args;
  if (conjunct.is("between")) {
    conjuncts_.push_back(comparing(">=", args[0], args[1], conjunct.place));
    conjuncts_.push_back(comparing("<=", args[0], args[2], conjunct.place));
  } else {
    conjuncts_.push_back(std::move(conjunct));
  }
}

void JoinCondition::add_shared(const Syntax& name, const std::string& comparison) {
  const auto middle = both_.fields.begin() + static_cast<std::ptrdiff_t>(left_size_);
  const std::size_t left = Relation{.fields = {both_.fields.begin(), middle}}.require(name);
  const std::size_t right = left_size_ + Relation{.fields = {middle, both_.fields.end()}}.require(name);
  both_.fields[right].needs_table = true;
  conjuncts_.push_back(
      comparing(comparison, column_at(left, name.place), column_at(right, name.place), name.place));
}

JoinCondition::Sides JoinCondition::sides_of(const Syntax& node) const {
  unsigned sides = kNone;
  node.walk([&](const Syntax& part) {
    sides |= !part.column ? kNone : *part.column < left_size_ ? kLeft : kRight;
  });
  return static_cast<Sides>(sides);
}

Syntax JoinCondition::within_side(Syntax node) const {
  const auto shift = [&](const auto& self, Syntax& part) -> void {
    if (part.column && *part.column >= left_size_) *part.column -= left_size_;
    for_each_child(part, [&](Syntax& child) { self(self, child); });
  };
  shift(shift, node);
  return node;
}

std::optional<Syntax> JoinCondition::on_one_side(Syntax condition, bool right) const {
  const auto is_bare = [](const Syntax& part) {
    return part.kind == Syntax::Kind::name && part.text.find('.') == std::string::npos;
  };
  if (has_part(condition, is_bare) || has_part(condition, has_over) || !resolve(condition, false))
    return std::nullopt;
  return sides_of(condition) == (right ? kRight : kLeft) ? std::optional(within_side(std::move(condition)))
                                                         : std::nullopt;
}

bool JoinCondition::add_up(const Syntax& node, int sign, Sum& sum) const {
  if (node.is("+") || node.is("-"))
    return add_up(node.args[0], sign, sum) && add_up(node.args[1], node.is("+") ? sign : -sign, sum);
  const bool is_constant = node.kind == Syntax::Kind::duration || node.kind == Syntax::Kind::integer ||
                           node.kind == Syntax::Kind::real;
  (is_constant ? sum.constants : sum.times).emplace_back(sign, &node);
  return is_constant || both_.time_of(node);
}

std::optional<TimeBounds> JoinCondition::bounds_in(const Syntax& comparison) const {
  const bool is_less = comparison.is("<") || comparison.is("<=");
  const bool is_more = comparison.is(">") || comparison.is(">=");
  Sum sum;
  if ((!is_less && !is_more && !comparison.is("=")) || !add_up(comparison.args[0], 1, sum) ||
      !add_up(comparison.args[1], -1, sum) || sum.times.size() != 2)
    return std::nullopt;
  if (sides_of(*sum.times[0].second) == kRight) std::swap(sum.times[0], sum.times[1]);
  const auto [left_sign, left] = sum.times[0];
  const auto [sign, right] = sum.times[1];
  if (sign == left_sign || sides_of(*left) != kLeft || sides_of(*right) != kRight) return std::nullopt;

  // It compares sign * (right - left - edge) with 0.
  Int128 edge = 0;
  for (const auto& [its_sign, constant] : sum.constants) {
    const std::optional<Time> span = checker_.span_of(*constant);
    if (!span) return std::nullopt;
    edge -= Int128{sign} * its_sign * *span;
  }
  const int strict = comparison.is("<") || comparison.is(">") ? 1 : 0;
  TimeBounds bounds{{within_side(*left), within_side(*right)}, {}, {}, {comparison}};
  if (!(sign > 0 ? is_less : is_more)) bounds.least = saturate(edge + strict);
  if (!(sign > 0 ? is_more : is_less)) bounds.most = saturate(edge - strict);
  return bounds;
}

std::optional<TimeBounds> JoinCondition::take_bounds(const std::function<bool(const TimeBounds&)>& suits,
                                                     bool by_equality) {
  std::vector<std::optional<TimeBounds>> each;
  each.reserve(conjuncts_.size());
  for (const Syntax& conjunct : conjuncts_)
    each.push_back(by_equality || !conjunct.is("=") ? bounds_in(conjunct) : std::nullopt);
  for (const std::optional<TimeBounds>& first : each) {
    if (!first) continue;
    TimeBounds all{first->times};
    std::vector<Syntax> others;
    for (std::size_t i = 0; i < each.size(); ++i) {
      const bool is_same_pair = each[i] && same_syntax(each[i]->times.left, all.times.left) &&
                                same_syntax(each[i]->times.right, all.times.right);
      is_same_pair ? narrow(all, *each[i]) : others.push_back(conjuncts_[i]);
    }
    if (!suits(all)) continue;
    conjuncts_ = std::move(others);
    return all;
  }
  return std::nullopt;
}

std::vector<SidePair> JoinCondition::take_keys(const std::function<bool(const SidePair&)>& suits) {
  std::vector<SidePair> keys;
  std::erase_if(conjuncts_, [&](const Syntax& conjunct) {
    if (!conjunct.is("=")) return false;
    const bool swaps = sides_of(conjunct.args[0]) == kRight;
    const Syntax& left = conjunct.args[swaps ? 1 : 0];
    const Syntax& right = conjunct.args[swaps ? 0 : 1];
    if (sides_of(left) != kLeft || sides_of(right) != kRight) return false;
    SidePair key{within_side(left), within_side(right)};
    if (!suits(key)) return false;
    keys.push_back(std::move(key));
    return true;
  });
  return keys;
}

}  // namespace weir::detail
