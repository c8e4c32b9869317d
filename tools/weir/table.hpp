// A small table for a report, laid out like the rows of a query.
#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"
#include "io/output/output_file.hpp"

namespace weir::cli {

using TableRow = std::vector<std::string>;

/// A column whose cells are all counts is aligned to the right.
void write_table(OutputFile& file, const TableRow& titles, const std::vector<TableRow>& rows);

}  // namespace weir::cli
