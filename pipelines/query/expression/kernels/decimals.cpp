#include "query/expression/kernels/decimals.hpp"

#include <algorithm>

namespace weir::detail::expr::kernels {
namespace {

[[noreturn]] void too_many_digits(Call call) { fail_at(call.site(), " has more than 38 digits"); }

Exact exact_if_any(Call call, std::optional<Int128> units) {
  if (!units) too_many_digits(call);
  return exact(call, *units);
}

Exact exact_sum(Call call, Int128 a, Int128 b) {
  Int128 sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) too_many_digits(call);
  return exact(call, sum);
}

Exact rounded_at(Call call, Word value, std::int64_t digits, Rounding rounding) {
  const CallSite& site = call.site();
  const std::int64_t kept = std::clamp<std::int64_t>(digits, -kWideDigits - 1, site.from.scale);
  const Int128 units = drop_digits(units_of(site.from, value), site.from.scale - kept, rounding);
  const std::int64_t zeros = site.to.scale - kept;
  WEIR_ASSERT(zeros >= 0);
  if (units == 0 || zeros == 0) return exact(call, units);
  return exact_if_any(call, zeros > kWideDigits ? std::nullopt : product_of(units, kTenToThe[zeros]));
}

}  // namespace

Exact long_exact(Call call, Int128 units) {
  if (!fits_digits(units)) too_many_digits(call);
  return {wide_word(units, call.text())};
}

Exact add_wide(Call call, Exact a, Exact b) { return exact_sum(call, a.units(), b.units()); }
Exact subtract_wide(Call call, Exact a, Exact b) { return exact_sum(call, a.units(), -b.units()); }
Exact multiply_wide(Call call, Exact a, Exact b) {
  return exact_if_any(call, product_of(a.units(), b.units()));
}
Exact negate_wide(Call call, Exact a) { return exact(call, -a.units()); }
Exact abs_wide(Call call, Exact a) { return a.units() < 0 ? negate_wide(call, a) : a; }

std::optional<Exact> remainder_of_wide(Call call, Exact a, Exact b) {
  if (b.units() == 0) return std::nullopt;
  return exact(call, a.units() % b.units());
}

Exact round_decimal_to(Call call, Word value, std::int64_t digits) {
  return rounded_at(call, value, digits, Rounding::half_away);
}
Exact round_decimal(Call call, Word value) { return rounded_at(call, value, 0, Rounding::half_away); }
Exact floor_decimal(Call call, Word value) { return rounded_at(call, value, 0, Rounding::down); }
Exact ceil_decimal(Call call, Word value) { return rounded_at(call, value, 0, Rounding::up); }
Exact trunc_decimal(Call call, Word value) { return rounded_at(call, value, 0, Rounding::toward_zero); }

Exact widen_to_compare(Call call, Word value) {
  const CallSite& site = call.site();
  const Int128 units = units_of(site.from, value);
  const Int128 beyond = units < 0 ? -kTenToThe.back() : kTenToThe.back();
  return {wide_word(rescaled(units, site.from.scale, site.to.scale).value_or(beyond), call.text())};
}

}  // namespace weir::detail::expr::kernels
