// Scalars on times.
#include "io/bytes/ascii.hpp"
#include "query/expression/kernels/time_format.hpp"
#include "query/expression/kernels/times.hpp"
#include "query/expression/tables/tables.hpp"

namespace weir::detail::expr {
namespace {

using namespace kernels;

Type type_of_part(std::span<const Expression> args) {
  const Expression& part = args[0];
  const bool is_named = part.code == Code::constant && !part.nullable;
  return is_named && same_but_for_case(text_of(part.detail), "epoch") ? Type::real : Type::integer;
}

template <std::size_t kAt>
void needs_constant(Expression& call) {
  const Expression& arg = call.args[kAt];
  if (arg.code != Code::constant || arg.nullable)
    arg.place.fail(
        "a time's zone, part or format must be written in quotes, and cannot vary from row to row");
}

constexpr Signature kTimeToLong{{Takes::time}, always<Type::integer>};
constexpr Signature kTimeToTime{{Takes::time}, as_first};

constexpr Scalar kTimeFunctions[] = {
    {"year", kTimeToLong, kKernels<year_of>},
    {"month", kTimeToLong, kKernels<month_of>},
    {"day", kTimeToLong, kKernels<day_of>},
    {"hour", kTimeToLong, kKernels<hour_of>},
    {"minute", kTimeToLong, kKernels<minute_of>},
    {"second", kTimeToLong, kKernels<second_of>},
    {"isodow", kTimeToLong, kKernels<iso_weekday_of>},
    {"epoch_ns", kTimeToLong, kKernels<epoch_ns>},
    {"date_part",
     {{Takes::text, Takes::time}, type_of_part, 2},
     kKernels<part_of_time, epoch_seconds>,
     Code::call,
     needs_constant<0>},
    {"strftime",
     {{Takes::time, Takes::text}, always<Type::text>, 2},
     kKernels<format_time>,
     Code::call,
     needs_constant<1>},
};

constexpr Scalar kTimeOperators[] = {
    {"bucket", kGivenByCaller, kKernels<bucket_start, calendar_bucket_start>},
    {"at time zone",
     {{Takes::time, Takes::text}, as_first, 2},
     kKernels<wall_clock>,
     Code::call,
     needs_constant<1>},
    {"time of", kTimeToTime, kKernels<time_of_day>},
    {"date of", kTimeToTime, kKernels<start_of_day>},
};

}  // namespace

constinit const ScalarFamily kTimeScalars{kTimeFunctions, kTimeOperators};

}  // namespace weir::detail::expr
