#include "weir/base/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace weir::detail {

void broken_invariant(const char* condition, const char* file, int line) noexcept {
  std::fprintf(stderr, "%s:%d: a fault in weir: expected %s\n", file, line, condition);
  std::abort();
}

}  // namespace weir::detail
