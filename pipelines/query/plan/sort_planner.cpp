// Plans ORDER BY.
#include "query/plan/planners.hpp"

namespace weir::detail {

Relation plan_sort(Draft& draft, const std::vector<Syntax>& order, std::optional<std::uint64_t> limit,
                   const Relation& from, const std::string& name) {
  Statement statement;
  statement.stream_place = order.front().place;
  Planning planning(draft, statement, from, true, name);
  Slot& partial = draft.program.buses[from.bus].partial;
  if (partial == kNoSlot) partial = draft.add_bus_slot(from.bus);
  planning.stage.window = SortPlan{planning.sort_terms(order), limit.value_or(SortPlan{}.limit), partial};
  planning.stage.window_name = "order by";
  planning.stage.takes_workers = false;
  planning.explain("order", order.front().place.through(order.back().place).brief());
  planning.explain("rows", (limit ? "the first " + std::to_string(*limit) : "all") + ", at the stop");
  planning.explain("store", limit ? "keeps that many rows" : "keeps every row");

  std::vector<Selected> items;
  for (const std::size_t column : from.starred())
    items.push_back({from.fields[column].column.name, planning.read_column(column, statement.stream_place)});
  Relation rows = draft.rows_of(planning.stage_number.value(), items);
  planning.close();
  return rows;
}

}  // namespace weir::detail
