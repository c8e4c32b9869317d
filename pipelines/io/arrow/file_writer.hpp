// Writes a query's rows as Parquet, or as an Arrow IPC stream.
#pragma once

#include <memory>
#include <span>

#include "io/arrow/batch_builder.hpp"

namespace weir::detail {

/// As `make_row_writer`. The file is whole only after `finish`.
std::unique_ptr<RowWriter> make_arrow_writer(OutputFile& file, std::span<const OutputColumn> columns,
                                             const OutputStyle& style, ResultForms forms);

}  // namespace weir::detail
