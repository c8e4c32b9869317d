// All that is needed to run a query, as plain data. The planner makes it, and workers share it unchanged.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "query/expression/preparer.hpp"
#include "query/program/windows.hpp"
#include "rows/layout.hpp"
#include "weir/stores/choice.hpp"
#include "weir/stores/linked/select_rules.hpp"
#include "weir/windows/grid.hpp"

namespace weir::detail {

/// Makes a result in a frame: the group's key first, then bounds, aggregates and computed items.
struct Projection {
  RowEvents frame{1, {}};
  Slot window_start = kNoSlot;
  Slot window_end = kNoSlot;
  std::optional<Expression> having;
  std::vector<Assignment> items;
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

/// One window over one stream of rows.
struct Stage {
  std::string window_name;

  RowEvents events;
  Slot time = kNoSlot;
  Preparation preparation;

  RowKeys route;  ///< Chooses the worker. With no parts, there is one worker.
  RowKeys keys;   ///< Each has its own window.
  RowKeys group_keys;
  RowKeys ids;
  PlannedAggregates aggregates;

  std::variant<DataWindowPlan, GridPlan, SessionPlan> window;
  Time lateness = 0;
  bool starts_early = false;

  Projection output;
  Projection held;
};

struct Program {
  std::string query;     ///< Expressions point into this,
  TextBuffer constants;  ///< and into this.
  std::vector<InputLayout> inputs;
  std::vector<Stage> stages;
};

}  // namespace weir::detail
