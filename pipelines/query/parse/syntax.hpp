// A query as it was written, before its names mean anything.
#pragma once

#include <cstdint>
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
    duration,  ///< In `span`.
    name,      ///< Dotted parts are joined.
    star,
    call,       ///< `text` is the function, in lower case.
    operation,  ///< `text` is the operator; see expression_parser.cpp for those that are not symbols.
    cast,       ///< `text` is the type, in lower case.
  };

  Kind kind = Kind::null;
  std::string text{};
  Excerpt place{};
  std::vector<Syntax> args{};
  std::vector<Syntax> filter{};  ///< A call's FILTER, if it has one.
  Time span = 0;
  bool distinct = false;
  bool descending = false;  ///< An argument of sort or rank.
  std::size_t height = 1;

  /// Calls `visit` on this node and all below it.
  template <class Visit>
  void walk(const Visit& visit) const {
    visit(*this);
    for (const Syntax& arg : args) arg.walk(visit);
    for (const Syntax& condition : filter) condition.walk(visit);
  }
};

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
  std::optional<Syntax> step;  ///< Or the slide.
  std::optional<Syntax> size;  ///< Or the gap.
  std::optional<Syntax> offset;
  std::optional<Syntax> updates_only;
};

enum class Streams : std::uint8_t { insert, remove, both };

struct Statement {
  Streams streams = Streams::insert;
  Excerpt streams_place;
  std::vector<SelectItem> items;

  std::string stream;
  std::optional<std::string> alias;
  std::vector<Syntax> filters;
  std::vector<DataWindowSyntax> windows;  ///< With groupwin, if it is there.
  bool retain_union = false;
  std::optional<WindowFunctionSyntax> function;

  std::optional<Syntax> where;
  std::vector<Syntax> group_by;
  Excerpt group_by_place;
  std::optional<Syntax> having;
};

/// Throws QueryError. The result refers to `query`.
Statement parse_statement(std::string_view query);

}  // namespace weir::detail
