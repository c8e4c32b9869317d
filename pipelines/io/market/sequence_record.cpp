#include "io/market/sequence_record.hpp"

#include <algorithm>
#include <iterator>

namespace weir::detail {

bool SequenceRecord::take(std::uint64_t number) {
  const auto later = runs_.upper_bound(number);
  auto run = later == runs_.begin() ? runs_.end() : std::prev(later);
  if (run != runs_.end() && number < run->second) return false;
  if (run == runs_.end() || run->second != number) run = runs_.emplace_hint(later, number, number);
  ++run->second;
  if (later != runs_.end() && later->first == run->second) {
    run->second = later->second;
    runs_.erase(later);
  }
  ++taken_;
  expect_below(number);
  expect_below(number + 1);
  return true;
}

void SequenceRecord::expect_below(std::uint64_t number) {
  least_ = std::min(least_, number);
  sent_below_ = std::max(sent_below_, number);
}

void SequenceRecord::count_missing(FeedOmissions& omissions) const {
  if (sent_below_ <= least_ || sent_below_ - least_ == taken_) return;
  const bool lacks_start = runs_.empty() || runs_.begin()->first > least_;
  const bool lacks_end = runs_.empty() || runs_.rbegin()->second < sent_below_;
  omissions.add({.missing = sent_below_ - least_ - taken_,
                 .gaps = runs_.size() + (lacks_start ? 1 : 0) + (lacks_end ? 1 : 0) - 1,
                 .first_missing = lacks_start ? least_ : runs_.begin()->second});
}

}  // namespace weir::detail
