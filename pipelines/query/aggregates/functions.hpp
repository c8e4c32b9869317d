// The aggregates that a query can call. Each is a kernel in core, and one row of the table in functions.cpp.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "query/parse/diagnostics.hpp"
#include "weir/query/word.hpp"

namespace weir::detail {

class AnyAggregate;
struct AggregateCall;

using MakeAggregate = std::unique_ptr<AnyAggregate> (*)(const AggregateCall&);

struct AggregateCall {
  /// For errors. Calls that differ only in this are the same.
  struct Place : Excerpt {
    friend bool operator==(const Place& /*a*/, const Place& /*b*/) noexcept { return true; }
  };

  MakeAggregate make = nullptr;  ///< Null for count(*), which needs no state.
  Type type = Type::integer;     ///< Of the input, which is a double wherever the result has to be one.
  Slot input = kNoSlot;
  Slot second_input = kNoSlot;
  bool nullable = false;  ///< One of the inputs may be null.
  bool distinct = false;
  bool keeps_nulls = false;
  double parameter = 0;
  Type second_type = Type::integer;
  bool sorts_by_time = false;  ///< The second input is a time, by which rows have to be put in order.
  Place place{};

  friend bool operator==(const AggregateCall&, const AggregateCall&) = default;
};

struct PlannedAggregate {
  AggregateCall call;
  Slot result = kNoSlot;  ///< In the frame.
};
using PlannedAggregates = std::vector<PlannedAggregate>;

/// Adds a slot to a frame. A wide decimal has room after it for units that do not fit in its word.
Slot add_result_slot(Type type, std::size_t& frame_width) noexcept;

struct AggregateFunction {
  enum class Takes : std::uint8_t { anything, ordered, numbers, reals, conditions, ranked };
  enum class Gives : std::uint8_t { its_input, total, real, count };
  enum class Distinct : std::uint8_t { refused, pointless, heeded };

  enum class End : std::uint8_t { neither, first, last };

  /// A constant that comes after the inputs.
  struct Parameter {
    std::string_view name;
    bool (*allows)(double);
    std::string_view rule;
  };

  /// Whether digits in quotes, given to it, are meant as a number. Of a ranked pair, only the second are.
  [[nodiscard]] bool takes_amounts() const noexcept {
    return takes != Takes::anything && takes != Takes::conditions;
  }

  std::string_view name;
  Takes takes;
  Gives gives;
  Distinct distinct;
  MakeAggregate make;
  std::size_t inputs = 1;
  const Parameter* parameter = nullptr;
  double fixed_parameter = 0;
  bool keeps_nulls = false;  ///< In a data window, with no FILTER.
  End end = End::neither;
};

std::span<const AggregateFunction> aggregate_functions() noexcept;

/// Null if there is none of that name.
const AggregateFunction* find_aggregate(std::string_view name) noexcept;

/// What `ema` is when its parameter is a duration.
const AggregateFunction& ema_by_half_life() noexcept;

/// For a first or last whose second input is a mark to go by: a long, or a wide decimal. It keeps nulls.
MakeAggregate by_mark(AggregateFunction::End end) noexcept;

/// Whether it is a sum of integers that are never null.
bool is_plain_sum(const AggregateCall& call) noexcept;

}  // namespace weir::detail
