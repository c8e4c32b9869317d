// Tells whether a query's filters would reject a row, without giving it to the query.
#pragma once

#include <memory>
#include <span>

#include "query/compile.hpp"

namespace weir::detail {

class FilterProbe {
 public:
  explicit FilterProbe(const CompiledQuery& query);
  FilterProbe(const FilterProbe&) = delete;
  FilterProbe& operator=(const FilterProbe&) = delete;
  ~FilterProbe();

  /// True if the row of input would reach no window, join or output. False if an expression fails on it.
  [[nodiscard]] bool rejects(std::span<const Word> row);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace weir::detail
