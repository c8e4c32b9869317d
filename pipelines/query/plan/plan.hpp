// All that is needed to run a query. Workers share one, and none changes it.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "query/expression/preparer.hpp"
#include "query/run/row_windows.hpp"
#include "weir/stores/linked/select.hpp"
#include "weir/windows/grid.hpp"

namespace weir::detail {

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
