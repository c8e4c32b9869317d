#include <algorithm>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "query/parse/function_parser.hpp"
#include "query/parse/unnests.hpp"

namespace weir::detail {
namespace {

// Both bound the recursion of every later part.
constexpr std::size_t kDeepestQuery = 32;
constexpr std::size_t kMostStreams = 256;
constexpr std::size_t kMostCopiedBytes = std::size_t{1} << 20U;

// A word that can follow the stream, and so is not taken for its alias.
constexpr std::string_view kAfterStream[] = {
    "where",  "group", "having",         "retain", "output",    "order",          "limit",   "fetch",
    "join",   "inner", "left",           "right",  "full",      "cross",          "natural", "union",
    "except", "for",   "unidirectional", "window", "intersect", "match_recognize"};

class StatementParser {
 public:
  explicit StatementParser(std::string_view query) : tokens_(query), expressions_(tokens_) {}

  Query parse() {
    skip_annotations();
    Query whole = query();
    tokens_.take(";");
    if (tokens_.peek().kind != Token::Kind::end) tokens_.unexpected("the end of the query");
    return whole;
  }

 private:
  using NamedWindows = std::vector<std::pair<std::string, OverSyntax>>;

  // Esper's @name('x') and the like change no row.
  void skip_annotations() {
    while (tokens_.take("@")) {
      tokens_.expect_name("an annotation");
      if (tokens_.take("(") && !tokens_.take(")")) {
        expressions_.list();
        tokens_.expect(")");
      }
    }
  }

  Query query() {
    Query query;
    if (tokens_.take("with")) with_clause(query);
    query.selects.push_back(statement());
    while (tokens_.at("union")) {
      if (!tokens_.at("all", 1))
        unsupported(tokens_.peek().place,
                    "UNION, which would keep every row to find repeats; write UNION ALL");
      tokens_.next();
      tokens_.next();
      query.selects.push_back(statement());
    }
    if (tokens_.take("order")) query.order_by = expressions_.order();
    if (tokens_.take("limit")) query.limit = expressions_.expression();
    if (!query.selects.back().emit) emit_clause(query.selects.back());
    std::vector<Syntax> no_order;
    for (Statement& select : query.selects)
      name_elements(select, query.selects.size() == 1 ? query.order_by : no_order);
    return query;
  }

  void with_clause(Query& query) {
    if (tokens_.at("recursive") && !tokens_.at("as", 1)) unsupported(tokens_.peek().place, "WITH RECURSIVE");
    do {
      const Token& name = tokens_.expect_name("a name for the stage");
      for (const NamedQuery& earlier : query.with) {
        if (same_but_for_case(earlier.name, name.value))
          name.place.fail("two stages are named " + in_quotes(name.value));
      }
      tokens_.expect("as");
      query.with.push_back({name.value, subquery()});
    } while (tokens_.take(","));
  }

  std::shared_ptr<const Query> subquery() {
    if (++depth_ > kDeepestQuery)
      tokens_.peek().place.fail("queries may nest at most " + std::to_string(kDeepestQuery) + " deep");
    tokens_.expect("(");
    auto inner = std::make_shared<const Query>(query());
    tokens_.expect(")");
    --depth_;
    return inner;
  }

  Statement statement() {
    Statement select;
    select.streams_place = select.stream_place = tokens_.peek().place;
    if (tokens_.at("(")) {
      select.items.push_back({{Syntax::Kind::star, "", tokens_.peek().place}, std::nullopt});
      select.subquery = subquery();
      return select;
    }
    select_clause(select);
    if (!tokens_.take("from")) tokens_.unexpected("',' or 'from'");
    from_item(select, false);
    unnest_clauses(select.unnests);
    while (const auto join = join_clause()) unnest_clauses(select.joins.emplace_back(*join).unnests);
    if (tokens_.take("where")) select.where = expressions_.expression();
    select.group_by_place = tokens_.peek().place;
    if (tokens_.take("group")) group_by_clause(select);
    if (tokens_.take("having")) select.having = expressions_.expression();
    windows_ = window_clause({});
    if (tokens_.take("qualify")) select.qualify = expressions_.expression();
    windows_ = window_clause(std::move(windows_));
    Statement::for_each_clause(select, [this](Syntax& clause) { put_in_windows(clause); });
    emit_clause(select);
    return select;
  }

  void select_clause(Statement& select) {
    tokens_.expect("select");
    select.streams_place = tokens_.peek().place;
    if (tokens_.take("rstream")) {
      select.streams = Streams::remove;
    } else if (tokens_.take("irstream")) {
      select.streams = Streams::both;
    } else {
      tokens_.take("istream");
    }
    if (tokens_.at("distinct"))
      unsupported(tokens_.peek().place, "SELECT DISTINCT; use GROUP BY or #firstunique");
    do {
      select.items.push_back(item());
    } while (tokens_.take(",") && !tokens_.at("from"));
  }

  SelectItem item() {
    if (tokens_.at("*")) return {{Syntax::Kind::star, "", tokens_.next().place}, std::nullopt};
    SelectItem item{expressions_.expression(), std::nullopt};
    if (tokens_.take("as") ||
        (tokens_.peek().is_name() && !tokens_.at("from") && (tokens_.at(",", 1) || tokens_.at("from", 1)))) {
      item.alias = tokens_.expect_name("a name for the column").value;
    }
    return item;
  }

  [[nodiscard]] bool ends_stream(std::size_t ahead) const {
    const Token& token = tokens_.peek(ahead);
    return token.kind == Token::Kind::end || token.key == ";" || token.key == "," || token.key == ")" ||
           std::ranges::count(kAfterStream, token.key) != 0;
  }

  /// These words are not reserved, so what follows them must show that they are no alias.
  [[nodiscard]] bool starts_clause(std::size_t ahead, bool in_join) const {
    const auto at = [&](std::string_view key, std::size_t more) { return tokens_.at(key, ahead + more); };
    return (in_join && (at("on", 0) || at("using", 0))) ||
           (at("asof", 0) && (at("join", 1) || at("left", 1) || at("inner", 1))) ||
           ((at("anti", 0) || at("semi", 0)) && at("join", 1)) ||
           (at("emit", 0) && (at("early", 1) || at("final", 1))) ||
           (at("qualify", 0) && !ends_stream(ahead + 1));
  }

  void count_stream() {
    if (++streams_ > kMostStreams)
      tokens_.peek().place.fail("FROM and JOIN may name at most " + std::to_string(kMostStreams) +
                                " streams in all");
  }

  [[nodiscard]] bool at_unnest(std::size_t ahead) const {
    if (tokens_.at("lateral", ahead)) ++ahead;
    return tokens_.at("unnest", ahead) && tokens_.at("(", ahead + 1);
  }

  void unnest_clauses(std::vector<UnnestSyntax>& unnests) {
    while ((tokens_.at(",") && at_unnest(1)) ||
           (tokens_.at("cross") && tokens_.at("join", 1) && at_unnest(2))) {
      if (tokens_.next().key == "cross") tokens_.next();
      count_stream();
      tokens_.take("lateral");
      const Excerpt first = tokens_.next().place;
      tokens_.expect("(");
      UnnestSyntax unnest{first, expressions_.expression(), "unnest"};
      tokens_.expect(")");
      if (tokens_.at("with"))
        unsupported(tokens_.peek().place, "WITH ORDINALITY; number the rows with ROW_NUMBER");
      if (tokens_.take("as") || (tokens_.peek().is_name() && !ends_stream(0) && !starts_clause(0, false))) {
        unnest.alias = tokens_.expect_name("a name for the element").value;
        if (tokens_.take("(")) {
          unnest.table = std::exchange(unnest.alias, tokens_.expect_name("a name for the element").value);
          tokens_.expect(")");
        }
      }
      unnest.place = tokens_.since(first);
      unnests.push_back(std::move(unnest));
    }
  }

  void from_item(StreamSyntax& stream, bool in_join) {
    count_stream();
    if (in_join && at_unnest(0)) {
      unsupported(tokens_.peek().place,
                  "JOIN UNNEST with a condition; write FROM T, UNNEST(data) AS d, and test in WHERE. For the "
                  "rows with no element, add a select with UNION ALL");
    }
    if (at_unnest(0))
      tokens_.peek().place.fail("UNNEST needs a stream before it, as in FROM T, UNNEST(data) AS d");
    if (tokens_.at("pattern") && tokens_.at("[", 1)) tokens_.unexpected("");
    const bool wrapped = tokens_.at("(", 1) && tokens_.take("table");
    if (wrapped) tokens_.next();
    // T(...) is a filter, unless what follows the bracket shows that T is a function.
    if (wrapped || (tokens_.at("(", 1) &&
                    ((tokens_.at("table", 2) && tokens_.peek(3).is_name()) || tokens_.at("=>", 3)))) {
      parse_window_function(tokens_, expressions_, stream);
      if (wrapped) tokens_.expect(")");
    } else {
      stream_and_windows(stream);
    }
    if (tokens_.take("as") || (tokens_.peek().is_name() && !ends_stream(0) && !starts_clause(0, in_join) &&
                               (ends_stream(1) || starts_clause(1, in_join)))) {
      stream.alias = tokens_.expect_name("a name for the stream").value;
    }
    stream.unidirectional = tokens_.take("unidirectional");
    if (!stream.function && tokens_.take("retain")) {
      tokens_.expect("-");
      stream.retain_union = tokens_.take("union");
      if (!stream.retain_union && !tokens_.take("intersection"))
        tokens_.unexpected("'union' or 'intersection'");
    }
  }

  void stream_and_windows(StreamSyntax& stream) {
    stream.stream_place = tokens_.peek().place;
    if (tokens_.at("(")) {
      stream.subquery = subquery();
    } else {
      stream.stream = tokens_.expect_name("a name for the stream").value;
    }
    if (tokens_.take("(") && !tokens_.take(")")) {
      stream.filters = expressions_.list();
      tokens_.expect(")");
    }
    while (tokens_.take("#") || tokens_.take(".")) stream.windows.push_back(data_window());
  }

  std::optional<JoinSyntax> join_clause() {
    JoinSyntax join;
    const Excerpt first = tokens_.peek().place;
    if (!tokens_.take(",")) {
      join.as_of = tokens_.take("asof");
      join.by_comma = !join.as_of && tokens_.take("cross");
      join.keeps_unmatched = !join.by_comma && tokens_.take("left");
      join.as_of = join.as_of || (join.keeps_unmatched && tokens_.take("asof"));
      if ((tokens_.at("anti") || tokens_.at("semi")) && tokens_.at("join", 1))
        unsupported(tokens_.peek().place,
                    "ANTI JOIN and SEMI JOIN; write LEFT JOIN, and test for null in WHERE");
      const bool inner = join.keeps_unmatched ? tokens_.take("outer") : tokens_.take("inner");
      if (!join.as_of && !join.by_comma && !join.keeps_unmatched && !inner && !tokens_.at("join"))
        return std::nullopt;
      tokens_.expect("join");
    } else {
      join.by_comma = true;
    }
    from_item(join.right, true);
    join.place = tokens_.since(first);
    if (join.by_comma) return join;
    if (tokens_.take("using")) {
      tokens_.expect("(");
      do {
        join.shared.push_back(expressions_.name());
      } while (tokens_.take(","));
      tokens_.expect(")");
    } else {
      if (!tokens_.take("on")) tokens_.unexpected("ON or USING");
      join.on = expressions_.expression();
    }
    return join;
  }

  DataWindowSyntax data_window() {
    if (tokens_.at(":", 1) && (tokens_.take("win") || tokens_.take("std") || tokens_.take("ext")))
      tokens_.next();
    const Token& name = tokens_.expect_name("a window, such as length(100)");
    DataWindowSyntax window{lowered(name.value), name.place, {}, {}};
    if (tokens_.at(":")) unsupported(name.place, "the " + name.place.brief() + ": views; use aggregates");
    if (tokens_.take("(")) {
      while (!tokens_.take(")")) {
        if (!window.args.empty() && !tokens_.take(",")) tokens_.unexpected("',' or ')'");
        window.args.push_back(expressions_.expression());
        if (window.name == "sort" || window.name == "rank")
          window.args.back().descending = !tokens_.take("asc") && tokens_.take("desc");
      }
    }
    window.place = tokens_.since(name.place);
    return window;
  }

  void group_by_clause(Statement& select) {
    tokens_.expect("by");
    if ((tokens_.at("grouping") && tokens_.at("sets", 1))) unsupported(tokens_.peek().place, "GROUPING SETS");
    select.group_by = expressions_.list();
    select.group_by_place = tokens_.since(select.group_by_place);
    if (!tokens_.at("fill")) return;
    FillSyntax& fill = select.fill.emplace(FillSyntax{tokens_.next().place, std::nullopt});
    if (tokens_.take("for")) fill.span = expressions_.expression();
  }

  NamedWindows window_clause(NamedWindows windows) {
    if (!tokens_.take("window")) return windows;
    do {
      const Token& name = tokens_.expect_name("a name for the window");
      if (std::ranges::count(windows, lowered(name.value), &NamedWindows::value_type::first) != 0)
        name.place.fail("two windows are named " + in_quotes(name.value));
      tokens_.expect("as");
      OverSyntax window = expressions_.over();
      add_base(window, windows);
      windows.emplace_back(lowered(name.value), std::move(window));
    } while (tokens_.take(","));
    return windows;
  }

  void add_base(OverSyntax& window, const NamedWindows& windows) {
    const std::optional<std::string> name = std::exchange(window.base, std::nullopt);
    if (!name) return;
    const auto found = std::ranges::find(windows, lowered(*name), &NamedWindows::value_type::first);
    if (found == windows.end()) window.place.fail("no WINDOW clause names " + in_quotes(*name));
    const OverSyntax& base = found->second;
    if (!window.partition_by.empty() || (!window.order_by.empty() && !base.order_by.empty()) ||
        (window.has_frame && base.has_frame)) {
      window.place.fail("this can add an order or a frame to " + in_quotes(*name) +
                        ", but change nothing in it");
    }
    copied_bytes_ += base.place.text().size();
    if (copied_bytes_ > kMostCopiedBytes)
      window.place.fail("with its named windows put in, the query is longer than 1 MiB");
    OverSyntax whole = base;
    if (!window.order_by.empty()) whole.order_by = std::move(window.order_by);
    if (window.has_frame) {
      whole.has_frame = true;
      whole.by_rows = window.by_rows;
      whole.from = std::move(window.from);
      whole.to = std::move(window.to);
    }
    window = std::move(whole);
  }

  void put_in_windows(Syntax& node) {
    for_each_child(node, [this](Syntax& child) { put_in_windows(child); });
    for (OverSyntax& window : node.over) add_base(window, windows_);
  }

  void emit_clause(Statement& select) {
    const Excerpt first = tokens_.peek().place;
    if (!tokens_.take("emit")) return;
    EmitSyntax& emit = select.emit.emplace();
    emit.early = tokens_.take("early");
    if (!emit.early && !tokens_.take("final")) tokens_.unexpected("EARLY or FINAL");
    emit.place = tokens_.since(first);
    if (emit.early && tokens_.take("every")) emit.period = expressions_.expression();
  }

  Tokens tokens_;
  ExpressionParser expressions_;
  NamedWindows windows_;  // Of the select that has just been read.
  std::size_t depth_ = 0;
  std::size_t streams_ = 0;
  std::size_t copied_bytes_ = 0;
};

}  // namespace

Query parse_query(std::string_view text) { return StatementParser(text).parse(); }

}  // namespace weir::detail
