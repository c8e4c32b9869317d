// Takes a query apart into the steps that the other planners know.
#include <algorithm>
#include <charconv>
#include <map>

#include "io/bytes/ascii.hpp"
#include "query/check/buckets.hpp"
#include "query/parse/scopes.hpp"
#include "query/parse/tokens.hpp"
#include "query/plan/expansion.hpp"
#include "query/plan/planners.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

using namespace std::string_literals;

Statement select_all(const StreamSyntax& stream) {
  Statement statement;
  static_cast<StreamSyntax&>(statement) = stream;
  statement.streams_place = stream.stream_place;
  statement.items.push_back({{Syntax::Kind::star, "", stream.stream_place}, std::nullopt});
  return statement;
}

Relation labelled(Relation rows, const std::string& label) {
  for (Field& field : rows.fields) field.table = label;
  return rows;
}

const Relation& readable(const Relation& rows) {
  if (rows.revises) {
    rows.revises->fail("a stage with " + rows.revises->brief() +
                       " revises its rows, so it can only be the last");
  }
  return rows;
}

bool is_running_total(const Statement& select) {
  return !select.function && select.windows.empty() && !select.emit && has_part(select, is_aggregate_call);
}

/// Leaves in `select` only what comes after its windows and groups, and returns the rest, which gives a
/// column for each value that `select` then needs.
Statement split_at_groups(Statement& select) {
  Statement inner = std::exchange(select, {});
  select.stream_place = inner.stream_place;
  select.items = std::exchange(inner.items, {});
  select.qualify = std::exchange(inner.qualify, std::nullopt);
  const auto move_inside = [&](const auto& self, Syntax& node) -> void {
    const auto is_node = [&](const Syntax& other) { return same_syntax(node, other); };
    if (node.kind != Syntax::Kind::name && !is_aggregate_call(node) &&
        std::ranges::none_of(inner.group_by, is_node))
      return for_each_child(node, [&](Syntax& child) { self(self, child); });
    const auto column = static_cast<std::size_t>(
        std::ranges::find_if(inner.items, is_node, &SelectItem::value) - inner.items.begin());
    if (column == inner.items.size()) inner.items.push_back({node, "\0"s + std::to_string(column)});
    Syntax name = column_at(column, node.place);
    name.descending = node.descending;
    name.nulls_first = node.nulls_first;
    node = std::move(name);
  };
  Statement::for_each_clause(select, [&](Syntax& clause) { move_inside(move_inside, clause); });
  return inner;
}

class QueryPlanner {
 public:
  QueryPlanner(Draft& draft, const Query& whole)
      : draft_(draft), whole_(whole), scopes_(whole), in_full_(is_staged(whole)) {}

  void run() {
    Relation result = plan(whole_, "result");
    const Excerpt& place = whole_.selects.front().stream_place;
    if (result.is_lookup)
      place.fail("a lookup has no events of its own; it can only be filtered, and follow JOIN");
    if (draft_.input.sink_on_workers && (whole_.limit || !whole_.order_by.empty()))
      place.fail("ORDER BY and LIMIT need sink(), since the rows of sink_on_workers() come in no order");
    if (draft_.input.sink_on_workers && !result.stage) {
      Statement all = select_all({.stream_place = place});
      Planning planning(draft_, all, result, true, "result");
      result = plan_data_windows(planning);
    }
    draft_.finish(result);
    if (draft_.program.is_single && std::holds_alternative<DataWindowPlan>(draft_.program.stages[0].window))
      return;
    if (draft_.input.id_column && in_full_)
      unsupported(place, "retractions (--id) with stages, joins, UNNEST, buckets or OVER");
    if (draft_.input.snapshots && (!draft_.program.is_single || has_part(whole_.selects.front(), has_over)))
      unsupported(place,
                  "snapshots (--held) with stages, joins, UNNEST, OVER, EMIT FINAL, ORDER BY or LIMIT");
  }

 private:
  static bool is_staged(const Query& query) {
    const Statement& first = query.selects.front();
    return !query.with.empty() || query.selects.size() > 1 || first.subquery || !first.joins.empty() ||
           !first.unnests.empty() ||
           has_part(first, [](const Syntax& part) { return has_over(part) || is_bucket_call(part); }) ||
           std::ranges::any_of(query.order_by, [](const Syntax& term) { return has_part(term, has_over); });
  }

  Relation plan(const Query& query, const std::string& name) {
    std::vector<Statement> selects = query.selects;
    const bool is_union = selects.size() > 1;
    std::vector<Syntax> order = query.order_by;
    const bool sorts_by_all = order.size() == 1 && same_but_for_case(order[0].place.text(), "all");
    if (!is_union && !sorts_by_all) select_terms(order, selects.front());
    std::for_each(selects.begin() + 1, selects.end(), name_by_place);
    std::vector<Relation> branches;
    for (std::size_t i = 0; i < selects.size(); ++i)
      branches.push_back(
          plan_select(selects[i], query.selects[i], is_union ? name + "." + std::to_string(i + 1) : name));
    if (is_union) std::ranges::for_each(branches, readable);
    Relation rows =
        is_union ? plan_union(draft_, selects, std::move(branches), name) : std::move(branches.front());

    std::optional<std::uint64_t> limit;
    if (query.limit) limit = Planning(draft_, selects.front(), rows, true).count(*query.limit, "a limit");
    if (order.empty())
      return limit
                 ? plan_limit(draft_, *limit, rows, &query == &whole_ || scopes_.is_chain(), name + ".limit")
                 : rows;
    if (is_running_total(selects.front()) && !rows.is_sparse)
      draft_.compiled.hints.emplace_back(
          "ORDER BY sorts every step of the running total; for each group's last row, add EMIT FINAL");
    if (sorts_by_all && !rows.find(order[0])) order = all_of(rows, order[0]);
    for (Syntax& term : order) term.column = column_to_sort_by(term, rows);
    return plan_sort(draft_, order, limit, readable(rows), name + ".order");
  }

  /// The first select of a union names the columns, so the others may repeat theirs.
  static void name_by_place(Statement& select) {
    for (std::size_t i = 0; i < select.items.size(); ++i) {
      SelectItem& item = select.items[i];
      if (!item.alias && item.value.kind != Syntax::Kind::star)
        item.alias = "column " + std::to_string(i + 1);
    }
  }

  /// Adds a hidden item for each term that is not one already, and makes the term its name.
  static void select_terms(std::vector<Syntax>& order, Statement& select) {
    for (Syntax& term : order) {
      const auto is_term = [&](const SelectItem& item) {
        return item.alias && same_but_for_case(*item.alias, term.text);
      };
      if (term.kind == Syntax::Kind::integer ||
          (term.kind == Syntax::Kind::name && std::ranges::any_of(select.items, is_term)))
        continue;
      const std::string name = "\0order"s + std::to_string(select.items.size());
      const auto is_qualified_term = [&](const SelectItem& item) {
        return !item.alias && item.value.kind == Syntax::Kind::name && term.kind == Syntax::Kind::name &&
               lowered(item.value.text).ends_with("." + lowered(term.text));
      };
      const bool is_short_name =
          !select.joins.empty() && std::ranges::count_if(select.items, is_qualified_term) == 1;
      select.items.push_back(
          {is_short_name ? std::ranges::find_if(select.items, is_qualified_term)->value : term, name});
      term = {.kind = Syntax::Kind::name,
              .text = name,
              .place = term.place,
              .descending = term.descending,
              .nulls_first = term.nulls_first};
    }
  }

  static std::vector<Syntax> all_of(const Relation& rows, const Syntax& all) {
    std::vector<Syntax> terms(rows.fields.size(), all);
    for (std::size_t column = 0; column < terms.size(); ++column) terms[column].column = column;
    return terms;
  }

  static std::size_t column_to_sort_by(Syntax& term, const Relation& rows) {
    if (term.column) return *term.column;
    if (std::exchange(term.kind, Syntax::Kind::name) == Syntax::Kind::integer) {
      std::size_t number = 0;
      std::from_chars(term.text.data(), term.text.data() + term.text.size(), number);
      if (number == 0 || number > rows.starred().size())
        term.place.fail("the select list has no item " + term.place.brief());
      return number - 1;
    }
    if (!term.args.empty())
      term.place.fail("UNION ALL can be ordered only by its columns; select from it to order by more");
    const auto hidden =
        std::ranges::find(rows.fields, term.text, [](const Field& field) { return field.column.name; });
    return hidden != rows.fields.end() ? static_cast<std::size_t>(hidden - rows.fields.begin())
                                       : rows.require(term);
  }

  Relation input_of(const StreamSyntax& stream) {
    return labelled(draft_.input_named(stream.stream, stream.stream_place, in_full_), stream.label());
  }

  /// `stream` is part of the query as it was parsed.
  Relation rows_of(const StreamSyntax& stream) {
    const Query* query = scopes_.query_of(stream);
    if (query == nullptr) return records_of(input_of(stream));
    if (!planned_.contains(query)) {
      const std::string name = !stream.subquery ? stream.stream : stream.alias.value_or("subquery");
      planned_.emplace(query, plan(*query, name));
    }
    return labelled(readable(planned_.at(query)), stream.label());
  }

  /// Those of the first stream, after its UNNESTs.
  Relation first_rows(const Statement& parsed) {
    if (scopes_.query_of(parsed) == nullptr) return plan_input_unnests(draft_, parsed, input_of(parsed));
    return plan_unnests(draft_, parsed.unnests, rows_of(parsed), parsed.label());
  }

  Relation side_of_join(const StreamSyntax& stream, bool may_have_window) {
    if (!stream.windows.empty() && !may_have_window) {
      stream.windows.front().place.fail(
          "a join takes a data window only as in `from A as a unidirectional, B#unique(k) as b where a.k = "
          "b.k`; otherwise bound it by time, with ASOF JOIN or with b.ts BETWEEN a.ts - d AND a.ts + e");
    }
    Relation rows = rows_of(stream);
    if (stream.filters.empty() && !stream.function) return rows;
    Statement all = select_all(stream);
    all.windows.clear();
    return labelled(plan_plain(expanded(all, rows, true), rows, false, stream.label()), stream.label());
  }

  Relation plan_joins(const Statement& select, const std::string& name) {
    Relation rows = select.unnests.empty() ? side_of_join(select, false) : first_rows(select);
    for (const JoinSyntax& join : select.joins) {
      if (join.right.unidirectional) join.place.fail("the stream that is unidirectional must come first");
      const Relation right = side_of_join(join.right, select.unidirectional);
      rows = plan_join(draft_, select, join, rows, right, name + ".join");
      rows = plan_unnests(draft_, join.unnests, std::move(rows), "");
    }
    return rows;
  }

  /// `select` is a copy of `parsed`, perhaps with more items.
  Relation plan_select(Statement select, const Statement& parsed, const std::string& name) {
    const bool has_joins = !select.joins.empty();
    if (select.unidirectional && !has_joins)
      select.stream_place.fail("unidirectional needs a second stream, as in `, Quotes#unique(sym) as q`");
    Relation from = has_joins ? plan_joins(parsed, name) : first_rows(parsed);
    if (has_joins) {
      select.filters.clear();
      select.function.reset();
    }
    select = expanded(std::move(select), from, in_full_);
    const bool sql = (has_joins || !select.unnests.empty()) && !select.unidirectional;
    if (!has_part(select, has_over)) {
      if (select.qualify)
        select.qualify->place.fail("QUALIFY filters on OVER, and this select has none; use WHERE or HAVING");
      return plan_plain(select, from, sql, name);
    }
    if (has_state(select)) from = plan_plain(split_at_groups(select), from, true, name + ".groups");
    return plan_over(draft_, std::move(select), readable(from), name);
  }

  static bool has_state(const Statement& select) {
    return select.function || !select.windows.empty() || !select.group_by.empty() || select.having ||
           select.emit || select.streams != Streams::insert || has_part(select, is_aggregate_call);
  }

  /// For a select with no OVER, whose joins are done.
  Relation plan_plain(const Statement& select, const Relation& from, bool sql, const std::string& name) {
    sql = sql || select.function || has_part(select, is_bucket_call);
    if (select.function || (select.windows.empty() && bucket_among(select.group_by, from) != nullptr)) {
      Planning planning(draft_, select, from, true, name);
      return plan_time_window(planning);
    }
    if (select.fill)
      select.fill->place.fail(
          "FILL needs windows to fill: group by a bucket, such as time_bucket(INTERVAL '1' MINUTE, ts)");
    const auto is_time = [&](const Syntax& key) { return from.time_of(key).has_value(); };
    if (in_full_ && select.windows.empty() && !select.emit && std::ranges::any_of(select.group_by, is_time)) {
      draft_.compiled.hints.emplace_back(
          "GROUP BY has the time itself, which makes a running total that keeps every group; for a row that "
          "comes once, group by a bucket of it, under a name that no column has");
    }
    if (in_full_ && !has_state(select)) return plan_map(draft_, select, from, sql, name);
    Planning planning(draft_, select, from, sql, name);
    return plan_data_windows(planning);
  }

  Draft& draft_;
  const Query& whole_;
  Scopes scopes_;
  bool in_full_;  // It has a join, a stage, a bucket or OVER.
  std::map<const Query*, Relation> planned_;
};

}  // namespace

void plan_query(Draft& draft, const Query& query) { QueryPlanner(draft, query).run(); }

}  // namespace weir::detail
