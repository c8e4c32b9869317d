// The format for people. The first rows settle the widths, and after that a column only grows.
#pragma once

#include <memory>
#include <span>

#include "io/output/field.hpp"
#include "io/output/row_writer.hpp"

namespace weir::detail {

std::unique_ptr<RowWriter> make_table_writer(OutputFile& file, std::span<const OutputField> fields,
                                             const OutputStyle& style);

}  // namespace weir::detail
