// The formats for programs: each row is one record, written at once and without allocating.
#pragma once

#include <memory>
#include <span>

#include "io/output/field.hpp"
#include "io/output/row_writer.hpp"

namespace weir::detail {

std::unique_ptr<RowWriter> make_csv_writer(OutputFile& file, std::span<const OutputField> fields,
                                           const OutputStyle& style);
std::unique_ptr<RowWriter> make_jsonl_writer(OutputFile& file, std::span<const OutputField> fields,
                                             const OutputStyle& style);

}  // namespace weir::detail
