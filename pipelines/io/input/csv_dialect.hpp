// Works out the delimiter, the header and the decimal mark from the start of delimited text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/input/lookahead.hpp"
#include "io/input/number.hpp"
#include "io/input/source.hpp"

namespace weir::detail {

struct CsvDialect {
  char delimiter = ',';
  Decimals decimals = Decimals::point;
  std::vector<std::string> names;  ///< None if the input is empty.
  std::string header;              ///< As written; empty if there is none.
  std::size_t data_offset = 0;     ///< Where the rows start.
  std::vector<std::string> traits;
  std::vector<std::string> notes;
};

/// Waits for the first row, and reads nothing from `bytes`. Throws InputError and OptionError.
CsvDialect detect_csv_dialect(Lookahead& bytes, const std::string& name, const SourceOptions& options);

}  // namespace weir::detail
