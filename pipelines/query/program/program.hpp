// All that is needed to run a query, as plain data. The planner makes it, and workers share it unchanged.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "query/expression/preparer.hpp"
#include "query/program/bus.hpp"
#include "query/program/over.hpp"
#include "query/program/windows.hpp"
#include "rows/layout.hpp"
#include "weir/operators/join/join_rules.hpp"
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
  std::optional<Time> early_period{};  ///< For EMIT EARLY. 0 is after each event.
};

struct SessionPlan {
  Time gap = 0;
};

/// EMIT FINAL.
struct FinalPlan {};

/// Its events are rows of its own, which have the keys first. Items read the right one as RowOf::oldest.
struct JoinPlan {
  enum : Slot { kClock = 1, kIsRight, kTime, kFirstKey };

  bool gives_all_pairs = false;  ///< Or else only the latest right event.
  JoinRules rules{};
  std::optional<Expression> condition{};
};

/// One operator over one stream of rows.
struct Stage {
  /// Whether the stop is when its rows are due, so that they are not partial.
  [[nodiscard]] bool is_due_at_stop() const noexcept {
    return std::holds_alternative<FinalPlan>(window) || std::holds_alternative<SortPlan>(window);
  }

  std::string window_name;

  RowEvents events;
  Slot clock = kNoSlot;
  /// Otherwise `clock` is the events' own time, and this stage sees every event.
  bool clock_is_given = false;
  Slot time = kNoSlot;  ///< What a window function goes by,
  Trail trail;          ///< and how far that trails the clock.
  Preparation preparation;

  RowKeys route;  ///< Chooses the worker. With no parts, there is one worker.
  RowKeys keys;   ///< Each has its own window.
  RowKeys group_keys;
  RowKeys ids;
  PlannedAggregates aggregates;

  std::variant<DataWindowPlan, GridPlan, SessionPlan, FinalPlan, OverPlan, JoinPlan, SortPlan> window;
  bool starts_early = false;

  Projection output;
  Projection held;

  std::size_t output_bus = kNoBus;  ///< kNoBus if its rows are the query's.
  bool is_bottleneck = true;        ///< All that comes after it comes through it.
  bool takes_workers = true;
  std::vector<SlotCopy> late_row;  ///< As in Reader.
};

/// A line of the report: a stage, or else what becomes of the rows on a bus between two of its gates.
struct Account {
  std::string name;
  std::optional<std::size_t> stage{};
  std::size_t bus = 0;
  Slot entered = kNoSlot;
  Slot passed = kNoSlot;
  bool is_limit = false;
};

/// One thing that must be the same for a query to resume.
struct Trait {
  std::string_view name;
  std::string value;
};

struct Program {
  std::string query;     ///< Expressions point into this,
  TextBuffer constants;  ///< and into this.
  InputLayout input;
  std::deque<Bus> buses;     ///< The first has the input's rows.
  std::deque<Stage> stages;  ///< Each comes after those that it reads.
  std::vector<Account> accounts;
  std::vector<Trait> identity;
  bool is_direct = true;  ///< The first stage is the input's only reader, and takes every row.
  bool is_single = true;  ///< And there is nothing else to do.
};

}  // namespace weir::detail
