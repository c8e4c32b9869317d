#include <algorithm>
#include <utility>

#include "query/parse/expression_parser.hpp"

namespace weir::detail {
namespace {

using Function = WindowFunctionSyntax;

struct Parameter {
  std::string_view name;
  std::optional<Syntax> Function::*value;
  bool required;
};

struct Signature {
  std::string_view name;
  Function::Kind kind;
  std::vector<Parameter> parameters;  // Those after DATA and TIMECOL.
};

const std::vector<Signature>& signatures() {
  constexpr Parameter kSize{"size", &Function::size, true};
  constexpr Parameter kOffset{"offset", &Function::offset, false};
  static const std::vector<Signature> kAll{
      {"tumble", Function::Kind::tumble, {kSize, kOffset}},
      {"hop", Function::Kind::hop, {{"slide", &Function::step, true}, kSize, kOffset}},
      {"cumulate",
       Function::Kind::cumulate,
       {{"step", &Function::step, true},
        kSize,
        kOffset,
        {"emit_on_update_only", &Function::updates_only, false}}},
      {"session", Function::Kind::session, {{"gap", &Function::size, true}}}};
  return kAll;
}

// A word that can follow the stream, and so is not taken for its alias.
constexpr std::string_view kAfterStream[] = {
    "where",  "group", "having",         "retain", "output",    "order",          "limit",   "fetch",
    "join",   "inner", "left",           "right",  "full",      "cross",          "natural", "union",
    "except", "for",   "unidirectional", "window", "intersect", "match_recognize"};

class StatementParser {
 public:
  explicit StatementParser(std::string_view query) : tokens_(query), expressions_(tokens_) {}

  Statement parse() {
    skip_annotations();
    select_clause();
    if (!tokens_.take("from")) tokens_.unexpected("',' or 'from'");
    from_clause();
    if (tokens_.take("where")) statement_.where = expressions_.expression();
    statement_.group_by_place = tokens_.peek().place;
    if (tokens_.take("group")) group_by_clause();
    if (tokens_.take("having")) statement_.having = expressions_.expression();
    tokens_.take(";");
    if (tokens_.peek().kind != Token::Kind::end) tokens_.unexpected("the end of the query");
    return std::move(statement_);
  }

 private:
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

  void select_clause() {
    tokens_.expect("select");
    statement_.streams_place = tokens_.peek().place;
    if (tokens_.take("rstream")) {
      statement_.streams = Streams::remove;
    } else if (tokens_.take("irstream")) {
      statement_.streams = Streams::both;
    } else {
      tokens_.take("istream");
    }
    if (tokens_.at("distinct"))
      unsupported(tokens_.peek().place, "SELECT DISTINCT; use GROUP BY or #firstunique");
    do {
      statement_.items.push_back(item());
    } while (tokens_.take(","));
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

  void from_clause() {
    if (tokens_.at("pattern") && tokens_.at("[", 1)) tokens_.unexpected("");
    if (tokens_.at("(")) unsupported(tokens_.peek().place, "subqueries");
    const bool wrapped = tokens_.at("(", 1) && tokens_.take("table");
    if (wrapped) tokens_.next();
    // T(...) is a filter, unless what follows the bracket shows that T is a function.
    if (wrapped || (tokens_.at("(", 1) &&
                    ((tokens_.at("table", 2) && tokens_.peek(3).is_name()) || tokens_.at("=>", 3)))) {
      window_function();
      if (wrapped) tokens_.expect(")");
    } else {
      stream_and_windows();
    }
    if (tokens_.take("as") ||
        (tokens_.peek().is_name() && std::ranges::count(kAfterStream, tokens_.peek().key) == 0 &&
         (tokens_.peek(1).kind == Token::Kind::end || tokens_.at(";", 1) || tokens_.at(",", 1) ||
          std::ranges::count(kAfterStream, tokens_.peek(1).key) != 0))) {
      statement_.alias = tokens_.expect_name("a name for the stream").value;
    }
    if (!statement_.function && tokens_.take("retain")) {
      tokens_.expect("-");
      statement_.retain_union = tokens_.take("union");
      if (!statement_.retain_union && !tokens_.take("intersection"))
        tokens_.unexpected("'union' or 'intersection'");
    }
    if (tokens_.at(",")) unsupported(tokens_.peek().place, "joins");
  }

  void stream_and_windows() {
    statement_.stream = tokens_.expect_name("a name for the stream").value;
    if (tokens_.take("(") && !tokens_.take(")")) {
      statement_.filters = expressions_.list();
      tokens_.expect(")");
    }
    while (tokens_.take("#") || tokens_.take(".")) statement_.windows.push_back(data_window());
  }

  DataWindowSyntax data_window() {
    if (tokens_.at(":", 1) && (tokens_.take("win") || tokens_.take("std") || tokens_.take("ext")))
      tokens_.next();
    const Token& name = tokens_.expect_name("a window, such as length(100)");
    DataWindowSyntax window{lower_case(name.value), name.place, {}, {}};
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

  void window_function() {
    const Token& name = tokens_.expect_name("TUMBLE, HOP, CUMULATE or SESSION");
    const auto signature = std::ranges::find(signatures(), name.key, &Signature::name);
    if (signature == signatures().end()) {
      name.place.fail("unknown window function " + in_quotes(name.value) +
                      suggest(name.value, {"TUMBLE", "HOP", "CUMULATE", "SESSION"}, "window functions"));
    }
    Function& function = statement_.function.emplace();
    function.kind = signature->kind;
    tokens_.expect("(");
    const bool named = tokens_.at("=>", 1);
    table_argument(function, named);
    tokens_.expect(",");
    descriptor_argument(function, named);
    for (std::size_t position = 0; tokens_.take(","); ++position) {
      if (named != tokens_.at("=>", 1))
        tokens_.peek().place.fail("arguments must be all named or all positional");
      const Parameter& parameter = named ? named_parameter(*signature) : parameter_at(*signature, position);
      if (function.*parameter.value) tokens_.peek().place.fail(in_quotes(parameter.name) + " is given twice");
      function.*parameter.value = expressions_.expression();
    }
    tokens_.expect(")");
    function.place = tokens_.since(name.place);
    for (const Parameter& parameter : signature->parameters) {
      if (parameter.required && !(function.*parameter.value)) {
        function.place.fail(name.value + " needs a " + std::string(parameter.name) +
                            ", such as INTERVAL '5' SECOND");
      }
    }
  }

  void argument_name(std::string_view name, bool named) {
    if (!named) return;
    tokens_.expect(name);
    tokens_.expect("=>");
  }

  void table_argument(Function& function, bool named) {
    argument_name("data", named);
    tokens_.expect("table");
    statement_.stream = expressions_.name().text;
    const Excerpt partition = tokens_.peek().place;
    if (!tokens_.take("partition")) return;
    if (function.kind != Function::Kind::session)
      partition.fail("only SESSION takes PARTITION BY; put the keys in GROUP BY");
    tokens_.expect("by");
    const bool several = tokens_.take("(");
    do {
      function.partition_by.push_back(expressions_.name());
    } while (several && tokens_.take(","));
    if (several) tokens_.expect(")");
  }

  void descriptor_argument(Function& function, bool named) {
    argument_name("timecol", named);
    tokens_.expect("descriptor");
    tokens_.expect("(");
    function.time_column = expressions_.name();
    tokens_.expect(")");
  }

  const Parameter& named_parameter(const Signature& signature) {
    const Token& name = tokens_.next();
    tokens_.next();
    std::vector<std::string> names;
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.name == lower_case(name.value)) return parameter;
      names.emplace_back(parameter.name);
    }
    name.place.fail(std::string(signature.name) + " has no argument " + in_quotes(name.value) +
                    suggest(name.value, names, "others"));
  }

  const Parameter& parameter_at(const Signature& signature, std::size_t position) {
    if (position < signature.parameters.size()) return signature.parameters[position];
    tokens_.peek().place.fail(std::string(signature.name) + " takes no argument after its " +
                              std::string(signature.parameters.back().name));
  }

  void group_by_clause() {
    tokens_.expect("by");
    if ((tokens_.at("grouping") && tokens_.at("sets", 1))) unsupported(tokens_.peek().place, "GROUPING SETS");
    statement_.group_by = expressions_.list();
    statement_.group_by_place = tokens_.since(statement_.group_by_place);
  }

  Tokens tokens_;
  ExpressionParser expressions_;
  Statement statement_;
};

}  // namespace

Statement parse_statement(std::string_view query) { return StatementParser(query).parse(); }

}  // namespace weir::detail
