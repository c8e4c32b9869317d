// All that is needed to run a query. Workers share one, and none changes it.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "query/run/row_windows.hpp"
#include "weir/stores/linked/select.hpp"
#include "weir/windows/grid.hpp"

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
  Slot passes = kNoSlot;    ///< kNoSlot if every event does.
  Slot selected = kNoSlot;  ///< Likewise, for `where`.
};

/// Makes a result in a frame: the group's key first, then bounds, aggregates and computed items.
struct Projection {
  std::size_t width = 1;
  Slot window_start = kNoSlot;
  Slot window_end = kNoSlot;
  std::optional<Expression> having;
  std::vector<Assignment> items;
  std::vector<Slot> text;  ///< The result's text columns.
};

struct DataWindowPlan {
  std::vector<RowWindow> members;
  bool is_union = false;
  StoreKind store = StoreKind::linked;
  SelectRules rules;
};

struct GridPlan {
  Grid grid;
  bool aggregates = true;
};

struct SessionPlan {
  Time gap = 0;
};

struct Plan {
  std::string query;     ///< Expressions point into this,
  TextBuffer constants;  ///< and into this.
  std::string window_name;

  RowEvents events;
  Slot time = kNoSlot;
  Preparation preparation;

  RowKeys route;  ///< Chooses the worker. With no parts, there is one worker.
  RowKeys keys;   ///< Each has its own window.
  RowKeys group_keys;
  RowKeys ids;
  RowAggregates aggregates;

  std::variant<DataWindowPlan, GridPlan, SessionPlan> window;
  Time lateness = 0;
  bool starts_early = false;

  Projection output;
  Projection held;
};

}  // namespace weir::detail
