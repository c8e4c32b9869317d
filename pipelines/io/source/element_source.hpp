// A row for each element of a record's arrays. Each is an event of its own, so it can be bad or late, and can
// move the clock, by itself.
#pragma once

#include <cstddef>
#include <memory>

#include "io/infer/input_table.hpp"

namespace weir::detail {

/// `records` itself, unless the table has unnestings. It has the first of the table's columns, or all, and
/// `index` is its place among those that the table was made from.
///
/// A record that gives nothing else gives one row that is behind every gate, to be counted and recorded. If
/// the clock is in the elements, that row's time is kDawn.
std::unique_ptr<Source> with_elements(std::unique_ptr<Source> records, std::shared_ptr<InputTable> table,
                                      std::size_t index);

/// For records whose types are all given in `options.schema`. Their elements have no sample to show theirs.
std::unique_ptr<Source> with_declared_elements(std::unique_ptr<Source> records, const SourceOptions& options);

}  // namespace weir::detail
