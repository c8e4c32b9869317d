// How results look as Arrow: as like the input as they can be.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/arrow/batch_builder.hpp"
#include "run/bound_query.hpp"

namespace weir::cli {

ResultForms result_forms(const BoundQuery& bound);

/// That of the clock, or else of the first timestamp, if it came as Arrow; otherwise `otherwise`.
std::string zone_of_results(std::span<const Column> columns, std::optional<std::size_t> clock,
                            const std::string& otherwise);

OutputStyle arrow_style(const Settings& settings);

}  // namespace weir::cli
