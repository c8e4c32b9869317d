#include "query/plan/over_calls.hpp"

#include <algorithm>

#include "query/check/function_names.hpp"
#include "query/parse/intervals.hpp"
#include "query/parse/tokens.hpp"
#include "query/plan/expansion.hpp"
#include "query/plan/planners.hpp"

namespace weir::detail {
namespace {

void require_plain(const Syntax& call, std::size_t fewest, std::size_t most, const char* usage) {
  const bool takes_nulls = most != 0;
  if (call.args.size() < fewest || call.args.size() > most || call.distinct || !call.filter.empty() ||
      !call.order.empty() || (call.ignores_nulls && !takes_nulls)) {
    call.place.fail("write this as " + call.text + usage + " OVER (...)");
  }
}

}  // namespace

Expression OverCalls::add(const Syntax& call) {
  Partition& partition = partition_of(call.over.front());
  const std::string& name = call.text;
  Expression result = name == "lag" || name == "lead" ? add_neighbour(call, partition.plan)
                      : name == "row_number" || name == "rank" || name == "dense_rank"
                          ? add_number(call, partition.plan)
                          : add_aggregate(call, partition);
  result.place = call.place;
  results_.push_back(result);
  return result;
}

OverCalls::Partition& OverCalls::partition_of(const OverSyntax& over) {
  const bool by_time = plan_.order == OverPlan::Order::time;
  const Syntax* bucket = by_time ? bucket_among(over.partition_by, planning_.from) : bucket_;
  const Slot fresh_by =
      by_time && bucket != nullptr ? planning_.slot_for(planning_.over_event(*bucket, "a key")) : kNoSlot;
  std::vector<Syntax> spelled;
  std::ranges::copy_if(over.partition_by, std::back_inserter(spelled),
                       [&](const Syntax& key) { return bucket == nullptr || !same_syntax(key, *bucket); });
  const std::vector<Expression> keys = planning_.keys_from(spelled);
  const std::vector<SortTerm> order = planning_.sort_terms(std::span(over.order_by).subspan(by_time ? 1 : 0));
  for (Partition& other : partitions_) {
    if (std::ranges::is_permutation(other.keys, keys) && other.plan.order == order &&
        other.plan.bucket == fresh_by)
      return other;
  }
  Partition& added = partitions_.emplace_back();
  added.keys = keys;
  added.plan.keys = planning_.row_keys(keys);
  added.plan.order = order;
  added.plan.bucket = fresh_by;
  added.plan.mark = by_time ? plan_.time : kNoSlot;
  plan_.waits_for_peers |= bucket_ != nullptr || !order.empty();
  return added;
}

Expression OverCalls::add_number(const Syntax& call, PartitionPlan& partition) {
  require_plain(call, 0, 0, "()");
  Slot& slot = call.text == "rank"         ? partition.rank
               : call.text == "dense_rank" ? partition.dense_rank
                                           : partition.row_number;
  if (plan_.order == OverPlan::Order::arrival && &slot != &partition.row_number)
    call.place.fail(call.text +
                    " needs ORDER BY, and to rank by anything but time, a bucket in PARTITION BY");
  if (slot == kNoSlot) slot = add_slot(planning_.stage.output.frame.width);
  return {Code::read, Type::integer, false, RowOf::frame, slot};
}

Expression OverCalls::add_neighbour(const Syntax& call, PartitionPlan& partition) {
  require_plain(call, 1, 3, "(value [, rows [, default]])");
  Expression value = planning_.over_event(call.args[0], call.text);
  Expression fallback =
      call.args.size() == 3 ? planning_.over_event(call.args[2], call.text) : Expression{.nullable = true};
  const Type type = planning_.checker.unify({&value, &fallback});
  const std::int64_t distance =
      call.args.size() > 1 ? planning_.count(call.args[1], "the number of rows") : 1;
  const bool nullable = fallback.nullable || (value.nullable && (!call.ignores_nulls || distance == 0));
  const NeighbourPlan neighbour{planning_.slot_for(std::move(value)),
                                fallback.is_null_constant() ? kNoSlot : planning_.slot_for(fallback),
                                add_slot(planning_.stage.output.frame.width),
                                static_cast<std::uint64_t>(distance),
                                call.ignores_nulls,
                                type.may_point()};
  const bool looks_back = call.text == "lag" || distance == 0;
  (looks_back ? partition.lags : partition.leads).push_back(neighbour);
  if (looks_back && neighbour.may_point) partition.text_results.push_back(neighbour.result);
  return {Code::read, type, nullable, RowOf::frame, neighbour.result};
}

Expression OverCalls::add_aggregate(const Syntax& call, Partition& partition) {
  if (find_aggregate(call.text) == nullptr) {
    std::vector<std::string> names(std::begin(kNeedOver), std::end(kNeedOver));
    for (const auto& function : aggregate_functions()) names.emplace_back(function.name);
    call.place.fail(in_quotes(call.text) + " is no function for OVER" +
                    suggest(call.text, names, "functions"));
  }
  const FrameBounds bounds = bounds_of(call.over.front(), partition.plan);
  plan_.waits_for_peers |= !bounds.by_rows && bounds.to == 0;
  auto frame =
      std::ranges::find(partition.frames, bounds, [](const Frame& other) { return other.plan.bounds; });
  Expression result =
      (frame == partition.frames.end() ? partition.frames.emplace_back(planning_, bounds) : *frame)
          .aggregates.add(call);
  std::vector<Slot>& texts = partition.plan.text_results;
  if (result.type.may_point() && std::ranges::count(texts, result.slot()) == 0)
    texts.push_back(result.slot());
  return result;
}

FrameBounds OverCalls::bounds_of(const OverSyntax& over, PartitionPlan& partition) {
  using Edge = FrameEnd::Kind;
  if (bucket_ != nullptr && over.from.kind == Edge::unbounded_preceding &&
      over.to.kind == Edge::unbounded_following)
    return {.is_whole = true};
  for (const FrameEnd* end : {&over.from, &over.to}) {
    if (end->kind == Edge::following || end->kind == Edge::unbounded_following)
      unsupported(end->place, "frames that reach FOLLOWING; use LEAD, or a join on a span of time");
  }
  if (plan_.order == OverPlan::Order::arrival && !over.by_rows) {
    over.place.fail(
        "with no ORDER BY this frame would be the whole stream; add ORDER BY the time column for the total "
        "so far, or a frame such as ROWS 9 PRECEDING, or a bucket in PARTITION BY");
  }
  const FrameBounds bounds{over.by_rows, distance_of(over.from, over, partition),
                           distance_of(over.to, over, partition)};
  if (bounds.to > bounds.from || bounds.to == kNever)
    over.to.place.fail("a frame cannot end before it starts");
  return bounds;
}

Time OverCalls::distance_of(const FrameEnd& end, const OverSyntax& over, PartitionPlan& partition) {
  if (end.distance.empty()) return end.kind == FrameEnd::Kind::current ? 0 : kNever;
  const Syntax& distance = end.distance.front();
  if (over.by_rows) return std::min(planning_.count(distance, "the number of rows"), kLastTime - 1);
  if (over.order_by.size() != 1) end.place.fail("a RANGE with a distance needs ORDER BY one value");
  const Syntax& term = over.order_by.front();
  const Expression value = planning_.over_event(term, "an order");
  if (value.type != Type::timestamp && value.type != Type::integer)
    term.place.fail("a RANGE with a distance needs a time or a long");
  if (partition.mark == kNoSlot) {
    const Expression null_mark{.detail = word_of(term.nulls_first ? kDawn : kNever)};
    partition.mark = planning_.slot_for(
        planning_.checker.make(Code::coalesce, Type::integer,
                               {planning_.checker.as_mark(value, term.descending), null_mark}, term.place));
  }
  if (value.type == Type::integer) return planning_.count(distance, "the distance");
  const std::optional<Time> span =
      distance.kind == Syntax::Kind::text ? span_in_text(distance) : planning_.checker.span_of(distance);
  if (!span || *span < 0)
    distance.place.fail("expected a duration that is not negative, such as INTERVAL '5' SECOND");
  return *span;
}

void OverCalls::finish() {
  std::vector<Expression> route = partitions_.front().keys;
  for (Partition& partition : partitions_) {
    std::erase_if(route, [&](const Expression& key) { return !contains(partition.keys, key); });
    for (const Frame& frame : partition.frames) partition.plan.frames.push_back(frame.plan);
    plan_.partitions.push_back(partition.plan);
  }
  plan_.results_width = planning_.stage.output.frame.width;
  planning_.stage.route = planning_.row_keys(route);
  explain(route);
}

void OverCalls::explain(const std::vector<Expression>& route) const {
  for (const Expression& result : results_) planning_.explain("over", result.place.brief());
  const bool leads =
      std::ranges::any_of(plan_.partitions, [](const PartitionPlan& one) { return !one.leads.empty(); });
  planning_.explain(
      "rows", std::string("one for each row, ") + (bucket_ != nullptr ? "when its bucket closes"
                                                   : leads ? "when the row that LEAD needs has come"
                                                   : plan_.waits_for_peers ? "when no other can have its time"
                                                   : plan_.order == OverPlan::Order::arrival
                                                       ? "at once"
                                                       : "when no other can come before it"));
  planning_.explain_split(route);
}

}  // namespace weir::detail
