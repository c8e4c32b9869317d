// Data windows take rows as they come, so the user is told when those are not in order of time.
#pragma once

#include <string>

#include "run/bound_query.hpp"
#include "stream/disorder.hpp"

namespace weir::cli {

class OrderWatch {
 public:
  explicit OrderWatch(const BoundQuery& bound);

  /// The source's last batch.
  void watch(const Batch& batch);
  /// At most once, if there is cause.
  void warn();

 private:
  const BoundQuery& bound_;
  Slot slot_ = kNoSlot;  // Of the clock, or else of a window's own timestamp.
  Disorder disorder_;
  std::string first_place_;
  bool has_warned_ = false;
};

}  // namespace weir::cli
