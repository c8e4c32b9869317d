// Kernels with regular expressions, which RE2 matches in time that is linear in the text.
#pragma once

#include "query/expression/kernel.hpp"

namespace re2 {
class RE2;
}

namespace weir::detail::expr::kernels {

struct Regexp {
  using Source = String;

  std::shared_ptr<const re2::RE2> pattern;
  int group = 0;
  bool replaces_all = false;
};

// Each is the `Scalar::compile` of the kernel after it.

void compile_for_matches(Expression& call);
bool regexp_matches(Call call, String text, const Regexp& regexp);

void compile_for_extract(Expression& call);
String regexp_extract(Call call, String text, const Regexp& regexp);

void compile_for_replace(Expression& call);
String regexp_replace(Call call, String text, const Regexp& regexp, String replacement);

}  // namespace weir::detail::expr::kernels
