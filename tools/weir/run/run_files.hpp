// What outlives a run that has to start again.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/rejects.hpp"
#include "outputs.hpp"
#include "run/destination.hpp"

namespace weir::cli {

struct RunFiles {
  /// `outbox` is null unless --output is a topic.
  RunFiles(Outputs& outputs, const BoundQuery& bound, const std::shared_ptr<Outbox>& outbox,
           Collector* collector);

  void save(Saver& saver);

  Destination rows;
  Rejects rejects;
  std::unique_ptr<OutputFile> held;
  std::unique_ptr<OutputFile> stats;
  std::vector<Column> first_columns;  ///< The input's, as the first run took them.
  std::string misfit;                 ///< Where the last run found a type too narrow.
};

}  // namespace weir::cli
