#pragma once

#include <memory>

#include "io/csv/csv_dialect.hpp"
#include "io/infer/text_format.hpp"

namespace weir::detail {

/// For the text from `dialect.data_offset` on.
std::unique_ptr<TextFormat> make_csv_format(CsvDialect dialect);

}  // namespace weir::detail
