// Takes the rows and the counts of a run within a host, whose --format is none.
#pragma once

#include <exception>
#include <memory>

#include "run/bound_query.hpp"
#include "run/summary.hpp"

namespace weir::cli {

class Collector {
 public:
  virtual ~Collector() = default;

  /// A second call takes back the rows so far, since the run starts again.
  virtual std::unique_ptr<RowWriter> begin(const BoundQuery& bound) = 0;
  /// `failure` may be null.
  virtual void end(const Summary& summary, const std::exception_ptr& failure) = 0;
};

}  // namespace weir::cli
