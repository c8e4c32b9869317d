// A query as it was written, before its names mean anything.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/parse/diagnostics.hpp"
#include "weir/time.hpp"

namespace weir::detail {

struct Syntax {
  enum class Kind : std::uint8_t {
    integer,  ///< `text` has the digits.
    real,
    text,
    boolean,
    null,
    duration,   ///< In `span`.
    months,     ///< `span` counts them.
    name,       ///< Dotted parts are joined.
    star,       ///< `text` has what stands before the dot.
    call,       ///< `text` is the function, in lower case.
    operation,  ///< `text` is the operator; see expression_parser.cpp for those that are not symbols.
    cast,       ///< `text` is the type, in lower case.
  };

  struct FrameEnd {
    enum class Kind : std::uint8_t {
      unbounded_preceding,
      preceding,
      current,
      following,
      unbounded_following
    };

    Kind kind = Kind::current;
    Excerpt place{};
    std::vector<Syntax> distance{};  ///< If it has one.
  };

  struct Over {
    std::optional<std::string> base;  ///< A named window that it adds to.
    Excerpt place;
    std::vector<Syntax> partition_by;
    std::vector<Syntax> order_by;
    bool has_frame = false;
    bool by_rows = false;
    FrameEnd from{FrameEnd::Kind::unbounded_preceding};
    FrameEnd to;
  };

  Kind kind = Kind::null;
  std::string text{};
  Excerpt place{};
  std::vector<Syntax> args{};
  std::vector<Syntax> filter{};  ///< A call's FILTER, if it has one.
  Time span = 0;
  bool distinct = false;
  bool descending = false;  ///< A term of an order, like the next.
  bool nulls_first = false;
  bool ignores_nulls = false;
  bool tries = false;          ///< A cast that gives null where another would fail.
  bool implies_alias = false;  ///< The parser has named its item, and that name yields to any other.
  std::size_t height = 1;
  std::vector<Syntax> order{};  ///< The ORDER BY inside a call's brackets, if it has one.
  std::vector<Over> over{};     ///< Likewise, its OVER.
  /// For a name that the planner has put in: the place of its column.
  std::optional<std::size_t> column{};

  [[nodiscard]] bool is(std::string_view operation) const noexcept {
    return kind == Kind::operation && text == operation;
  }

  /// Calls `visit` on this node and all below it.
  template <class Visit>
  void walk(const Visit& visit) const;
};

using FrameEnd = Syntax::FrameEnd;
using OverSyntax = Syntax::Over;

/// `node` is a Syntax, const or not.
template <class Node, class Visit>
void for_each_child(Node& node, const Visit& visit) {
  for (auto* list : {&node.args, &node.filter, &node.order}) {
    for (auto& child : *list) visit(child);
  }
  for (auto& over : node.over) {
    for (auto& key : over.partition_by) visit(key);
    for (auto& term : over.order_by) visit(term);
  }
}

template <class Visit>
void Syntax::walk(const Visit& visit) const {
  visit(*this);
  for_each_child(*this, [&](const Syntax& child) { child.walk(visit); });
}

[[nodiscard]] inline bool is_ordering(const Syntax& syntax) noexcept {
  return syntax.kind == Syntax::Kind::operation && (syntax.is("<") || syntax.is("<=") || syntax.is(">") ||
                                                    syntax.is(">=") || syntax.text.ends_with("between"));
}

/// The terms that AND joins.
inline void split_conjuncts(const Syntax& condition, std::vector<const Syntax*>& conjuncts) {
  if (!condition.is("and")) return conjuncts.push_back(&condition);
  for (const Syntax& side : condition.args) split_conjuncts(side, conjuncts);
}

struct SelectItem {
  Syntax value;
  std::optional<std::string> alias;
};

struct DataWindowSyntax {
  std::string name;  ///< In lower case, with no prefix.
  Excerpt name_place;
  Excerpt place;
  std::vector<Syntax> args;
};

struct WindowFunctionSyntax {
  enum class Kind : std::uint8_t { tumble, hop, cumulate, session };

  Kind kind = Kind::tumble;
  Excerpt place;
  std::vector<Syntax> partition_by;
  Syntax time_column;
  std::optional<Syntax> time_of_day;  ///< If `time_column` has only the date.
  std::optional<Syntax> step;         ///< Or the slide.
  std::optional<Syntax> size;         ///< Or the gap.
  std::optional<Syntax> offset;
  std::optional<Syntax> updates_only;
  std::optional<Syntax> zone;
};

enum class Streams : std::uint8_t { insert, remove, both };

struct Query;

/// One thing that FROM or JOIN names.
struct StreamSyntax {
  /// What qualifies its columns.
  [[nodiscard]] const std::string& label() const noexcept { return alias ? *alias : stream; }

  std::string stream{};  ///< Empty for a subquery.
  Excerpt stream_place{};
  std::shared_ptr<const Query> subquery{};
  std::optional<std::string> alias{};
  std::vector<Syntax> filters{};
  std::vector<DataWindowSyntax> windows{};  ///< With groupwin, if it is there.
  bool retain_union = false;
  bool unidirectional = false;
  std::optional<WindowFunctionSyntax> function{};
};

struct UnnestSyntax {
  Excerpt place;
  Syntax array;
  std::string alias;
  std::string table{};  ///< The t of `AS t(d)`.

  // From `name_elements`:
  std::string name{};             ///< Of the column that is the element.
  std::vector<Syntax> parts{};    ///< The first use of that, and of each column that is part of it.
  std::optional<Excerpt> star{};  ///< If `alias.*` is selected.
};

struct JoinSyntax {
  Excerpt place;
  bool as_of = false;
  bool keeps_unmatched = false;
  bool by_comma = false;  ///< Its condition is in WHERE.
  StreamSyntax right;
  std::optional<Syntax> on;
  std::vector<Syntax> shared;         ///< The names in USING.
  std::vector<UnnestSyntax> unnests;  ///< Of the joined rows.
};

struct FillSyntax {
  Excerpt place;
  std::optional<Syntax> span;
};

struct EmitSyntax {
  Excerpt place;
  bool early = false;  ///< Or else final.
  std::optional<Syntax> period;
};

/// One SELECT.
struct Statement : StreamSyntax {
  /// Calls `visit` on the root of each expression that is not in FROM. `self` is a Statement, const or not.
  static void for_each_clause(auto& self, const auto& visit) {
    for (auto& item : self.items) visit(item.value);
    for (auto& key : self.group_by) visit(key);
    for (auto* condition : {&self.where, &self.having, &self.qualify}) {
      if (*condition) visit(**condition);
    }
  }

  Streams streams = Streams::insert;
  Excerpt streams_place;
  std::vector<SelectItem> items;
  std::vector<UnnestSyntax> unnests;  ///< Of the first stream, before any join.
  std::vector<JoinSyntax> joins;
  std::optional<Syntax> where;
  std::vector<Syntax> group_by;
  Excerpt group_by_place;
  std::optional<FillSyntax> fill;
  std::optional<Syntax> having;
  std::optional<Syntax> qualify;
  std::optional<EmitSyntax> emit;
};

struct NamedQuery {
  std::string name;
  std::shared_ptr<const Query> query;
};

/// The windows that a WINDOW clause names have been put into the calls that use them.
struct Query {
  std::vector<NamedQuery> with;
  std::vector<Statement> selects;  ///< Several for UNION ALL.
  std::vector<Syntax> order_by;
  std::optional<Syntax> limit;
};

/// Throws QueryError. The result refers to `text`.
Query parse_query(std::string_view text);

}  // namespace weir::detail
