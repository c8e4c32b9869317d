// Scalars on times.
#include "query/expression/kernels/times.hpp"
#include "query/expression/tables/tables.hpp"

namespace weir::detail::expr {
namespace {

using namespace kernels;

constexpr Scalar kTimeOperators[] = {
    {"bucket", kGivenByCaller, kKernels<bucket_start>},
};

}  // namespace

constinit const ScalarFamily kTimeScalars{{}, kTimeOperators};

}  // namespace weir::detail::expr
