#include "query/parse/function_parser.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"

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

constexpr Parameter kZoneParameter{"time_zone", &Function::zone, false};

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

class FunctionParser {
 public:
  FunctionParser(Tokens& tokens, ExpressionParser& expressions, StreamSyntax& stream) noexcept
      : tokens_(tokens), expressions_(expressions), stream_(stream) {}

  void parse() {
    const Token& name = tokens_.expect_name("TUMBLE, HOP, CUMULATE or SESSION");
    const auto signature = std::ranges::find(signatures(), name.key, &Signature::name);
    if (signature == signatures().end()) {
      name.place.fail("unknown window function " + in_quotes(name.value) +
                      suggest(name.value, {"TUMBLE", "HOP", "CUMULATE", "SESSION"}, "window functions"));
    }
    Function& function = stream_.function.emplace();
    function.kind = signature->kind;
    tokens_.expect("(");
    const bool named = tokens_.at("=>", 1);
    table_argument(function, named);
    tokens_.expect(",");
    descriptor_argument(function, named);
    for (std::size_t position = 0; tokens_.take(","); ++position) {
      const bool has_name = tokens_.at("=>", 1);
      if (has_name ? !named && !tokens_.at(kZoneParameter.name) : named || function.zone)
        tokens_.peek().place.fail(
            "arguments must be all named or all positional, but for TIME_ZONE at the end");
      const Parameter& parameter =
          has_name ? named_parameter(*signature) : parameter_at(*signature, position);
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

 private:
  void argument_name(std::string_view name, bool named) {
    if (!named) return;
    tokens_.expect(name);
    tokens_.expect("=>");
  }

  void table_argument(Function& function, bool named) {
    argument_name("data", named);
    tokens_.expect("table");
    const Syntax table = expressions_.name();
    stream_.stream = table.text;
    stream_.stream_place = table.place;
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
    if (tokens_.take(",")) function.time_of_day = expressions_.name();
    tokens_.expect(")");
  }

  const Parameter& named_parameter(const Signature& signature) {
    const Token& name = tokens_.next();
    tokens_.next();
    std::vector<std::string> names;
    if (signature.kind != Function::Kind::session) {
      if (lowered(name.value) == kZoneParameter.name) return kZoneParameter;
      names.emplace_back(kZoneParameter.name);
    }
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.name == lowered(name.value)) return parameter;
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

  Tokens& tokens_;
  ExpressionParser& expressions_;
  StreamSyntax& stream_;
};

}  // namespace

void parse_window_function(Tokens& tokens, ExpressionParser& expressions, StreamSyntax& stream) {
  FunctionParser(tokens, expressions, stream).parse();
}

}  // namespace weir::detail
