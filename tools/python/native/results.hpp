// A query's rows, held as Arrow.
#pragma once

#include <memory>
#include <vector>

#include "io/arrow/array_data.hpp"

namespace weir::python {

using namespace detail;

/// A column of so many longs fills four huge pages.
inline constexpr std::size_t kBatchRows = std::size_t{1} << 20U;

struct Results {
  std::vector<ArrowField> fields;
  std::vector<std::shared_ptr<const ArrayData>> batches;
};

}  // namespace weir::python
