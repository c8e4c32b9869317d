// All of a query's percentiles of one argument, as one link with one bag or sketch.
#include "query/aggregates/percentiles.hpp"

#include <vector>

#include "query/aggregates/erased_aggregate.hpp"
#include "weir/aggregates/approx_percentile.hpp"
#include "weir/aggregates/distinct.hpp"
#include "weir/aggregates/percentile.hpp"

namespace weir::detail {
namespace {

/// `Kernel` is `Reader`, or a Distinct of it.
template <class Reader, class Kernel>
class ErasedPercentiles final : public ErasedAggregate<SkipNulls<Kernel>, std::optional<double>> {
 public:
  explicit ErasedPercentiles(const AggregateCall& call)
      : ErasedPercentiles::ErasedAggregate({}, call), call_(call), fractions_{call.parameter} {}

  bool also_serve(AggregateCall call, Slot result) override {
    const double fraction = std::exchange(call.parameter, call_.parameter);
    if (call != call_) return false;
    fractions_.push_back(fraction);
    other_results_.push_back(result);
    return true;
  }

  void write_results(const Byte* merged, const Byte* newer, const Byte* running, std::uint64_t size,
                     Word* frame) const override {
    write_all(bag_in(as<typename SkipNulls<Kernel>::State>(running + this->place.at.running).inner), frame);
    if (this->place.next != nullptr) this->place.next->write_results(merged, newer, running, size, frame);
  }

 private:
  using Bag = typename Reader::State;

  static const Bag& bag_in(const Bag& bag) noexcept { return bag; }
  static const Bag& bag_in(const auto& of_distinct) noexcept { return of_distinct.inner; }

  void write_all(const Bag& bag, Word* frame) const {
    const auto slot_of = [&](std::size_t i) { return i == 0 ? this->place.result : other_results_[i - 1]; };
    if (bag.size() == 0) {
      for (std::size_t i = 0; i < fractions_.size(); ++i) set_null(frame, slot_of(i));
    }
    Reader::results(bag, fractions_,
                    [&](std::size_t i, double value) { frame[slot_of(i)] = word_of(value); });
  }

  AggregateCall call_;
  std::vector<double> fractions_;
  std::vector<Slot> other_results_;  // Of the fractions after the first.
};

template <class Reader>
std::unique_ptr<AnyAggregate> percentiles_by(const AggregateCall& call) {
  if (!call.distinct) return std::make_unique<ErasedPercentiles<Reader, Reader>>(call);
  return std::make_unique<ErasedPercentiles<Reader, Distinct<BytewiseValues<double>, Reader>>>(call);
}

}  // namespace

std::unique_ptr<AnyAggregate> make_percentile(const AggregateCall& call) {
  return percentiles_by<Percentile>(call);
}

std::unique_ptr<AnyAggregate> make_approx_percentile(const AggregateCall& call) {
  return percentiles_by<ApproxPercentile>(call);
}

}  // namespace weir::detail
