// Scalars on text.
#include "query/expression/kernels/text.hpp"
#include "query/expression/tables/tables.hpp"

namespace weir::detail::expr {
namespace {

using namespace kernels;

constexpr Scalar kTextOperators[] = {
    {"||", {{Takes::text}, as_first, 2}, kKernels<join>},
    {"like", {{Takes::text}, always<Type::boolean>, 2, 3}, kKernels<like, like_with_escape>},
};

}  // namespace

constinit const ScalarFamily kTextScalars{{}, kTextOperators};

}  // namespace weir::detail::expr
