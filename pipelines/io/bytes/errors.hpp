// The two ways in which opening or reading an input fails as a whole. A bad row is not one of them.
#pragma once

#include <stdexcept>

namespace weir::detail {

/// The input cannot be read, or not any further. `what()` names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option is wrong or missing. `what()` names it.
class OptionError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace weir::detail
