// What a query says about its input, so that the input can be opened knowing what to look for.
#include <algorithm>
#include <set>

#include "io/bytes/ascii.hpp"
#include "io/time/epoch.hpp"
#include "query/aggregates/functions.hpp"
#include "query/check/buckets.hpp"
#include "query/clock_finder.hpp"
#include "query/compile.hpp"
#include "query/expression/scalars.hpp"
#include "query/parse/lineage.hpp"
#include "query/parse/unnests.hpp"
#include "query/plan/expansion.hpp"
#include "query/plan/member_planner.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

bool is_number(const Syntax& syntax) {
  return syntax.kind == Syntax::Kind::integer || syntax.kind == Syntax::Kind::real;
}

const expr::Scalar* scalar_of(const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::call) return expr::find_function(syntax.text);
  return syntax.kind == Syntax::Kind::operation ? expr::find_operator(syntax.text) : nullptr;
}

/// The argument that a function on times, or a bucket, takes as one. Null if there is none.
const Syntax* time_taken_by(const Syntax& syntax) {
  if (is_bucket_call(syntax)) return time_within(syntax);
  const expr::Scalar* scalar = scalar_of(syntax);
  for (std::size_t i = 0; scalar != nullptr && i < syntax.args.size(); ++i) {
    if (scalar->signature.takes_at(i) == expr::Takes::time) return &syntax.args[i];
  }
  return nullptr;
}

/// The argument whose values `syntax` gives, perhaps shifted or cast to a time. Null if there is none.
const Syntax* time_passed_by(const Syntax& syntax) {
  constexpr std::string_view kPicks[] = {"min", "max",  "first", "last",     "first_value", "last_value",
                                         "lag", "lead", "least", "greatest", "coalesce"};
  const bool passes = syntax.kind == Syntax::Kind::cast
                          ? syntax.text == "timestamp"
                          : syntax.kind == Syntax::Kind::call && std::ranges::count(kPicks, syntax.text) != 0;
  return passes && !syntax.args.empty() ? syntax.args.data() : time_within(syntax);
}

bool takes_amounts(const Syntax& syntax) {
  if (syntax.kind != Syntax::Kind::operation && syntax.kind != Syntax::Kind::call) return false;
  const expr::Scalar* scalar = scalar_of(syntax);
  if (scalar != nullptr && scalar->takes_amounts()) return true;
  const AggregateFunction* aggregate = find_aggregate(syntax.text);
  if (aggregate != nullptr && aggregate->takes_amounts()) return true;
  return is_ordering(syntax) && std::ranges::any_of(syntax.args, is_number);
}

/// arg_max and its like give their first argument as it is.
std::span<const Syntax> amounts_among(const Syntax& call) {
  const AggregateFunction* aggregate = find_aggregate(call.text);
  const bool ranks = aggregate != nullptr && aggregate->takes == AggregateFunction::Takes::ranked;
  return std::span(call.args).subspan(ranks && !call.args.empty() ? 1 : 0);
}

bool is_comparison(const Syntax& syntax) {
  return is_ordering(syntax) || syntax.is("=") || syntax.is("!=") || syntax.is("in");
}

/// The string that `syntax` is, or casts to a time. Null if there is none.
const Syntax* string_within(const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::text) return &syntax;
  const bool is_cast = syntax.kind == Syntax::Kind::cast || syntax.is("time of") || syntax.is("date of");
  return is_cast ? string_within(syntax.args.front()) : nullptr;
}

bool has_name(const std::vector<std::string>& names, const std::string& wanted) {
  return std::ranges::any_of(names, [&](const std::string& name) { return same_but_for_case(name, wanted); });
}

/// The item that ends before `name` and has it as its alias. Null if there is none.
const Syntax* earlier_item_named(const Syntax& name, const Statement& select) {
  for (const SelectItem& item : select.items) {
    if (item.alias && item.value.place.end <= name.place.begin && same_but_for_case(*item.alias, name.text))
      return &item.value;
  }
  return nullptr;
}

class Outliner {
 public:
  Outliner(const Query& whole, const InputChoice& input)
      : whole_(whole), input_(input), scopes_(whole), lineage_(scopes_, input.lookups) {}

  QueryOutline run() {
    add(whole_);
    for (const Statement& select : whole_.selects) {
      for (const StreamSyntax* stream : lineage_.inputs_under_star(select))
        outline_.selects_all |= is_chosen(*stream);
    }
    if (!outline_.descriptor && !has_name(input_.lookups, input_.name))
      outline_.used_as_time = clock_.column();
    outline_.can_be_late |= clock_.can_be_late();
    if (!outline_.timestamp_hint) {
      outline_.timestamp_hint = taken_as_time_ ? taken_as_time_ : cast_to_time_;
      outline_.hint_is_cast = !taken_as_time_ && cast_to_time_;
    }
    if (std::ranges::all_of(outline_.unnestings, &Unnesting::empty)) outline_.unnestings.clear();
    // As text, digits would sort wrongly in silence.
    std::erase_if(outline_.texts, [this](const std::string& name) { return has_name(sorted_by_, name); });
    outline_.uses.ordered.insert(outline_.uses.ordered.end(), sorted_by_.begin(), sorted_by_.end());
    return std::move(outline_);
  }

 private:
  [[nodiscard]] bool is_chosen(const StreamSyntax& stream) const {
    if (!input_.name.empty()) return same_but_for_case(stream.stream, input_.name);
    return !has_name(input_.streams, stream.stream) && !has_name(input_.lookups, stream.stream);
  }

  void add(const Query& query) {
    if (!visited_.insert(&query).second) return;
    for (const Statement& select : query.selects) {
      add_stream(select, select);
      note_reading(select, unnesting_of(select));
      for (const UnnestSyntax& unnest : select.unnests) add_names(unnest.array, {select, &select});
      for (const JoinSyntax& join : select.joins) add_join(join, select);
      add_clauses(select, query);
    }
    for (const Statement& select : query.selects) {
      for (const Syntax& term : query.order_by) note_order(term, select, query.selects.front());
    }
    if (query.selects.size() > 1) return;
    for (const Syntax& term : query.order_by) {
      if (!same_but_for_case(term.place.text(), "all")) add_names(term, query.selects.front(), true);
    }
  }

  void add_clauses(const Statement& select, const Query& query) {
    // In a query that needs none of the newer forms, a key that a pipe may yet bring wins over an alias.
    const bool hides_aliases =
        &query != &whole_ || !query.with.empty() || query.limit || !query.order_by.empty() || select.emit ||
        select.subquery || !select.joins.empty() || !select.unnests.empty() ||
        has_part(select, [](const Syntax& part) { return has_over(part) || is_bucket_call(part); });
    for (const SelectItem& item : select.items) add_names(item.value, select, hides_aliases);
    for (const Syntax& key : select.group_by) {
      const bool is_all = same_but_for_case(key.place.text(), "all");
      if (!is_all || !hides_aliases) add_names(key, select, hides_aliases);
      if (!is_all) clock_.note_bucket(spelled_out(key, select), select);
      note_key(spelled_out(key, select), {select});
      for (std::size_t i = 0; is_all && i < select.items.size(); ++i) {
        note_key(select.items[i].value, {select});
        clock_.note_bucket(select.items[i].value, select);
      }
    }
    for (const auto* condition : {&select.where, &select.having, &select.qualify}) {
      if (*condition) add_names(**condition, select, hides_aliases);
    }
    Statement::for_each_clause(select, [&](const Syntax& clause) {
      clause.walk([&](const Syntax& part) {
        if (has_over(part)) clock_.note_over(part.over.front(), select);
      });
    });
  }

  void add_stream(const StreamSyntax& stream, const Statement& select) {
    if (const Query* query = scopes_.query_of(stream)) {
      add(*query);
    } else if (!has_name(outline_.streams, stream.stream)) {
      outline_.streams.push_back(stream.stream);
    }
    const Scope scope{select, &stream};
    for (const Syntax& filter : stream.filters) add_names(filter, scope);
    for (const DataWindowSyntax& window : stream.windows) add_window(window, scope);
    if (!stream.function) return;
    for (const Syntax& key : stream.function->partition_by) {
      add_names(key, scope);
      note_key(key, scope);
    }
    const Syntax& time = stream.function->time_column;
    add_names(time, scope);
    outline_.needs_clock = outline_.can_be_late = true;
    const std::optional<Syntax>& time_of_day = stream.function->time_of_day;
    if (scopes_.query_of(stream) != nullptr) {
      if (time_of_day)
        time_of_day->place.fail("a time in two columns can be read only straight from an input");
      return clock_.note_descriptor(time, select);
    }
    if (outline_.descriptor) return;
    outline_.descriptor = column_of(time, scope, false);
    if (time_of_day) outline_.time_of_day = column_of(*time_of_day, scope, false);
  }

  void note_reading(const StreamSyntax& stream, Unnesting unnesting) {
    if (scopes_.query_of(stream) == nullptr && is_chosen(stream))
      outline_.unnestings.push_back(std::move(unnesting));
  }

  void add_join(const JoinSyntax& join, const Statement& select) {
    add_stream(join.right, select);
    note_reading(join.right, {});
    for (const UnnestSyntax& unnest : join.unnests) add_names(unnest.array, select, false);
    if (join.on) add_names(*join.on, select, false);
    for (const Syntax& name : join.shared) {
      add_names(name, {select, &join.right});
      note_key(name, {select});
      note_key(name, {select, &join.right});
    }
    if (join.on) {
      join.on->walk([&](const Syntax& part) {
        for (std::size_t i = 0; part.is("=") && i < part.args.size(); ++i) note_key(part.args[i], {select});
      });
    }
    clock_.note_join(join, select);
  }

  /// The streams whose columns a name can mean: that one, or all of the select's.
  struct Scope {
    const Statement& select;
    const StreamSyntax* stream = nullptr;
  };

  [[nodiscard]] std::optional<std::string> column_of(const Syntax& syntax, const Scope& scope,
                                                     bool in_condition) const {
    if (syntax.kind != Syntax::Kind::name || bound_named(syntax, scope.select)) return std::nullopt;
    const std::optional<std::string> name = in_condition ? column_in_condition(syntax.text) : syntax.text;
    if (!name) return std::nullopt;
    const std::vector<Descent> sources = lineage_.sources_of(*name, scope.select, scope.stream);
    for (const Descent& source : sources) {
      if (is_chosen(*source.input) && source.is_sure && source.is_copy) return source.column;
    }
    return std::nullopt;
  }

  void note(std::vector<std::string>& names, const Syntax& syntax, const Scope& scope,
            bool in_condition) const {
    const std::optional<std::string> column = column_of(syntax, scope, in_condition);
    if (column && std::ranges::count(names, *column) == 0) names.push_back(*column);
  }

  void add_names(const Syntax& expression, const Statement& select, bool hides_aliases) {
    add_names(expression, {select}, false, hides_aliases);
  }

  void add_names(const Syntax& expression, const Scope& scope, bool in_condition = false,
                 bool hides_aliases = false) {
    const auto is_alias = [&](const Syntax& part) {
      return hides_aliases && earlier_item_named(part, scope.select) != nullptr;
    };
    expression.walk([&](const Syntax& part) {
      if (!is_alias(part)) note(outline_.columns, part, scope, in_condition);
      if (const Syntax* time = time_taken_by(part)) note_taken_as_time(*time, scope);
      const expr::Scalar* scalar = scalar_of(part);
      for (std::size_t i = 0; scalar != nullptr && i < part.args.size(); ++i) {
        if (scalar->signature.takes_at(i) == expr::Takes::text)
          note_copies(outline_.texts, part.args[i], scope);
      }
      for (const Syntax::Over& over : part.over) {
        for (const Syntax& term : over.order_by) note_copies(sorted_by_, term, scope);
        for (const Syntax& key : over.partition_by) note_key(key, scope);
      }
      if (part.distinct && !part.args.empty()) note_key(part.args.front(), scope);
      if (is_comparison(part)) note_comparison(part, scope);
      if (part.is("-")) note_difference(part, scope);
      if (!takes_amounts(part)) return;
      for (const Syntax& arg : amounts_among(part)) {
        if (!is_alias(arg)) note(outline_.amounts, arg, scope, in_condition);
      }
    });
  }

  void note_key(const Syntax& key, const Scope& scope) { note_copies(outline_.uses.keys, key, scope); }

  void note_comparison(const Syntax& comparison, const Scope& scope) {
    for (const Syntax& side : comparison.args) {
      if (is_ordering(comparison)) note_copies(outline_.uses.ordered, side, scope);
      const std::optional<std::string> column = column_of(side, scope, false);
      for (std::size_t i = 0; column && i < comparison.args.size(); ++i) {
        if (const Syntax* string = string_within(comparison.args[i]))
          outline_.uses.compared.emplace_back(*column, string->text);
      }
    }
  }

  void note_difference(const Syntax& difference, const Scope& scope) {
    const auto left = column_picked_by(difference.args[0], scope);
    const auto right = column_picked_by(difference.args[1], scope);
    if (left && right) outline_.uses.differences.emplace_back(*left, *right);
  }

  /// The column that `value` is one of the values of, or the empty name for a number.
  [[nodiscard]] std::optional<std::string> column_picked_by(const Syntax& value, const Scope& scope) const {
    if (is_number(value)) return "";
    if (value.kind == Syntax::Kind::cast) return std::nullopt;
    if (const Syntax* inner = time_passed_by(value)) return column_picked_by(*inner, scope);
    if (value.kind != Syntax::Kind::name) return std::nullopt;
    if (const Syntax* item = earlier_item_named(value, scope.select)) return column_picked_by(*item, scope);
    for (const Descent& source : lineage_.sources_of(value.text, scope.select, scope.stream)) {
      if (is_chosen(*source.input)) return source.column;
    }
    return "";  // Of another input.
  }

  /// A column of numbers has a unit to infer, even if it is not the clock.
  void note_taken_as_time(const Syntax& time, const Scope& scope) {
    const Syntax* name = &time;
    bool is_cast = false;
    for (; time_passed_by(*name) != nullptr; name = time_passed_by(*name))
      is_cast |= name->kind == Syntax::Kind::cast;
    std::optional<std::string>& column = is_cast ? cast_to_time_ : taken_as_time_;
    if (column || name->kind != Syntax::Kind::name) return;
    for (const Descent& source : lineage_.sources_of(name->text, scope.select, scope.stream)) {
      if (is_chosen(*source.input)) column = source.column;
    }
  }

  /// Adds the columns whose values `value` gives unchanged.
  void note_copies(std::vector<std::string>& columns, const Syntax& value, const Scope& scope) {
    if (value.kind == Syntax::Kind::call && (value.text == "coalesce" || value.text == "ifnull")) {
      for (const Syntax& choice : value.args) note_copies(columns, choice, scope);
    }
    if (value.kind != Syntax::Kind::name) return;
    for (const Descent& source : lineage_.sources_of(value.text, scope.select, scope.stream)) {
      if (is_chosen(*source.input) && source.is_copy) columns.push_back(source.column);
    }
  }

  /// The `first` select of a union names the items of them all.
  void note_order(const Syntax& term, const Statement& select, const Statement& first) {
    note_copies(sorted_by_, term, {select});
    for (std::size_t i = 0; i < std::min(select.items.size(), first.items.size()); ++i) {
      const SelectItem& named = first.items[i];
      if (same_but_for_case(term.place.text(), "all") || term.text == std::to_string(i + 1) ||
          same_but_for_case(term.text, named.alias.value_or(named.value.text)))
        note_copies(sorted_by_, select.items[i].value, {select});
    }
  }

  void add_window(const DataWindowSyntax& window, const Scope& scope) {
    bool ordering = false;
    for (const Syntax& arg : window.args) {
      add_names(arg, scope, window.name.starts_with("expr"));
      if (ordering) note(outline_.amounts, arg, scope, false);
      if (window.name == "groupwin" || window.name.ends_with("unique")) note_key(arg, scope);
      if (arg.kind == Syntax::Kind::text && lowered(arg.text).find("start_eager") != std::string::npos) {
        const Time period = window.args[0].kind == Syntax::Kind::duration ? window.args[0].span : kSecond;
        outline_.eager_period = std::min(period, outline_.eager_period.value_or(kNever));
      }
      ordering |= (window.name == "sort" || window.name == "rank") && is_number(arg);
    }
    if (window.name == "groupwin") return;
    outline_.needs_clock |= needs_clock(window);
    const bool takes_any_order = window.name == "time_order" || window.name == "timetolive";
    outline_.expects_order |= (needs_clock(window) || takes_timestamp(window)) && !takes_any_order;
    if (!takes_timestamp(window)) return;
    window.args[0].walk([&](const Syntax& part) {
      if (!outline_.timestamp_hint) outline_.timestamp_hint = column_of(part, scope, false);
    });
  }

  const Query& whole_;
  const InputChoice& input_;
  Scopes scopes_;
  Lineage lineage_;
  std::set<const Query*> visited_;
  ClockFinder clock_{lineage_, [this](const StreamSyntax& stream) { return is_chosen(stream); }};
  std::optional<std::string> taken_as_time_;
  std::optional<std::string> cast_to_time_;
  QueryOutline outline_;
  std::vector<std::string> sorted_by_;
};

}  // namespace

QueryOutline outline_query(std::string_view text, const InputChoice& input) {
  const Query query = parse_query(text);
  return Outliner(query, input).run();
}

}  // namespace weir::detail
