// Works out the delimiter, the header and the decimal mark from the start of delimited text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/lookahead.hpp"
#include "io/table/number.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

struct CsvDialect {
  char delimiter = ',';
  Decimals decimals = Decimals::point;
  std::vector<std::string> names;  ///< None if the input is empty.
  std::string header;              ///< As written; empty if there is none, or if a row could look the same.
  std::size_t data_offset = 0;     ///< Where the rows start.
  /// It quotes cells that need no quotes, so two quotes alone are a null and not the empty text.
  bool quotes_nulls = false;
  bool is_mostly_numbers = false;  ///< Most columns hold numbers or times.
  /// If the first rows look like more of the header: the last line that this may make bad, and what to do.
  std::uint64_t doubtful_until = 0;
  std::string header_advice;
  std::vector<std::string> traits;
  std::vector<std::string> notes;
};

/// Whether it is a number or a time, and so marks its line as a row unless it is in quotes.
bool looks_like_value(std::string_view text);

/// Waits for the first row, and reads nothing from `bytes`. Throws InputError and OptionError.
CsvDialect detect_csv_dialect(Lookahead& bytes, const std::string& name, const SourceOptions& options);

}  // namespace weir::detail
