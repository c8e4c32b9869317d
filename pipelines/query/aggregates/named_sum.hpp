// Sums whose overflow says which call of a query it was.
#pragma once

#include <stdexcept>

#include "query/parse/diagnostics.hpp"
#include "weir/aggregates/sums.hpp"

namespace weir::detail {

[[noreturn]] WEIR_COLD inline void fail_sum(const Excerpt& call, const char* cause) {
  throw std::overflow_error(call.brief() + cause);
}

struct NamedSum : IntegerSum<std::int64_t> {
  [[nodiscard]] WEIR_INLINE std::optional<std::int64_t> result(const State& state,
                                                               std::uint64_t count) const {
    if (state.wraps != 0) [[unlikely]] {
      fail_sum(place, " overflows a 64-bit integer");
    }
    return IntegerSum::result(state, count);
  }

  Excerpt place{};
};

}  // namespace weir::detail
