// Which sequence numbers of one session have come. A capture of two lines has most of them twice.
#pragma once

#include <cstdint>
#include <map>

#include "io/table/source.hpp"

namespace weir::detail {

class SequenceRecord {
 public:
  /// False if it has come before.
  bool take(std::uint64_t number);
  /// All numbers below this one have been sent.
  void expect_below(std::uint64_t number);

  /// Adds what has been sent, since the capture began, and has not come.
  void count_missing(FeedOmissions& omissions) const;

 private:
  std::map<std::uint64_t, std::uint64_t> runs_;  // From the first number of each to the one after its last.
  std::uint64_t taken_ = 0;
  std::uint64_t least_ = ~std::uint64_t{0};
  std::uint64_t sent_below_ = 0;
};

}  // namespace weir::detail
