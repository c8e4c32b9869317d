// Kernels that change a value's type.
#pragma once

#include "query/expression/kernels/decimals.hpp"
#include "weir/windows/indexed.hpp"

namespace weir::detail::expr::kernels {

/// Fails if the value has no counterpart. Numbers and timestamps do not meet here: they need a unit.
Word convert(Call call, Word value);
std::optional<Word> try_convert(Call call, Word value);

inline double integer_to_real(std::int64_t value) { return static_cast<double>(value); }

// A unit is a positive number of nanoseconds.
inline std::int64_t time_to_integer(Time time, Time unit) { return time / unit - (time % unit < 0 ? 1 : 0); }
inline Time integer_to_time(std::int64_t count, Time unit) { return saturate(Int128{count} * unit); }
double time_to_real(Time time, Time unit);
std::optional<Time> real_to_time(double count, Time unit);
Time decimal_to_time(Call call, Word count, Time unit);

inline Time mark_of_real(double value) { return mark_of(value); }
inline Time reversed_mark(Time mark) { return ~mark; }

}  // namespace weir::detail::expr::kernels
