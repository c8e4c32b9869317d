// The steps that are not calls of a kernel: they move values, flag nulls, and jump.
#pragma once

#include "query/expression/bytecode.hpp"

namespace weir::detail::expr::control {

extern const Action kHalt;  ///< The last step. Rows that reach it have passed.
extern const Action kJump;

extern const Action kStore;   ///< A constant into the result.
extern const Action kMove;    ///< A word into the result.
extern const Action kIsTrue;  ///< Tests a word.

// These take the address of a word of null flags, and a constant that picks one of them.
extern const Action kIsNull;  ///< Also true if the row is absent.
extern const Action kSetNull;
extern const Action kClearNull;

/// A slot into the result, with its null flag. The second operand is the bit of the result's flag.
extern const Action kCopy;

}  // namespace weir::detail::expr::control
