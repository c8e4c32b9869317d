// The key of a whole query, through all its stages.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "query/compile.hpp"

namespace weir::detail {

struct Keying {
  /// Why an engine for each part of the input would not give the rows of one engine. Empty if it would.
  std::string obstacle;
  /// What those parts must then keep together: the events that agree in all of these. With none, the query
  /// takes each event alone.
  std::vector<std::string> input_key;
  /// The places in `CompiledQuery::output` of the last key, or of as much of it as is selected.
  std::vector<std::size_t> output_key;
  /// By place in `CompiledQuery::output`, the input column whose values those are, unchanged. One past the
  /// last stands for each event's time.
  std::vector<std::optional<std::size_t>> copied_columns;
};

/// `columns` are those that the query was compiled for.
Keying keying_of(const CompiledQuery& query, std::span<const Column> columns);

}  // namespace weir::detail
