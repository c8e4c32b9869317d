#include "weir/symbol.hpp"

namespace weir::detail {

void throw_too_long_for_symbol(std::string_view text, std::size_t capacity) {
  throw std::length_error("'" + std::string(text) + "' is longer than a symbol's " +
                          std::to_string(capacity) + " bytes");
}

}  // namespace weir::detail
