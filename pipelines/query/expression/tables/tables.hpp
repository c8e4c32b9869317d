// The table of scalars comes in families, each with its own file.
#pragma once

#include "query/expression/kernels/adapter.hpp"
#include "query/expression/scalars.hpp"

namespace weir::detail::expr {

struct ScalarFamily {
  std::span<const Scalar> functions;  ///< Those that a query calls by name.
  std::span<const Scalar> operators;  ///< Under the parser's names, and some that no query spells.
};

extern const ScalarFamily kGeneralScalars, kNumberScalars, kTextScalars, kTimeScalars;

inline Type as_first(std::span<const Expression> args) { return args[0].type; }

template <Type kType>
Type always(std::span<const Expression> /*args*/) {
  return kType;
}

inline constexpr Signature kGivenByCaller{{Takes::alike}, nullptr, 1, 2};

}  // namespace weir::detail::expr
