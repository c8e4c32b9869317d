#pragma once

#include "query/parse/syntax.hpp"
#include "query/parse/tokens.hpp"

namespace weir::detail {

class ExpressionParser {
 public:
  explicit ExpressionParser(Tokens& tokens) noexcept : tokens_(tokens) {}

  Syntax expression();
  /// One or more, between commas.
  std::vector<Syntax> list();
  /// A column, perhaps dotted.
  Syntax name();
  /// What follows ORDER BY.
  std::vector<Syntax> order();
  /// In brackets, or a name.
  OverSyntax over();

 private:
  Syntax binary(std::size_t level);
  Syntax negation();
  Syntax equality();
  Syntax relation();
  Syntax membership(Syntax value);
  Syntax zoned();
  Syntax unary();
  Syntax postfix();
  Syntax primary();
  Syntax number();
  Syntax interval();
  Syntax choice();
  Syntax cast();
  Syntax extract();
  Syntax call();
  Syntax typed(Syntax value, const Excerpt& first, bool tries = false);
  bool take_null_treatment(Syntax& call);
  FrameEnd frame_end();

  /// Ends a node that began at `first`.
  [[nodiscard]] Syntax finish(Syntax node, const Excerpt& first) const;
  template <class... Args>
  [[nodiscard]] Syntax operation(std::string name, Excerpt first, Args... args) const;

  class Nesting;
  Tokens& tokens_;
  std::size_t depth_ = 0;
};

}  // namespace weir::detail
