#include "query/run/any_operator.hpp"

namespace weir::detail {
namespace {

class StampingOperator final : public WrappedOperator {
 public:
  using WrappedOperator::WrappedOperator;

  void event(RowRef event, Time time, Stamp stamp, RowOutput& out) override {
    write(event, time);
    op_->event(event, time, stamp, out);
  }
  void events(EventRun<RowRef>& run, RowOutput& out) override {
    for (const Stamped<RowRef>& one : std::span(run.next, run.end)) write(one.event(), one.time);
    op_->events(run, out);
  }

 private:
  // A row's spare slots are the engine's to write.
  void write(RowRef event, Time time) const noexcept {
    const_cast<Word*>(event.words)[time_] = word_of(time);
  }
};

}  // namespace

std::unique_ptr<AnyOperator> with_times_in_rows(std::unique_ptr<AnyOperator> op, Slot time) {
  return std::make_unique<StampingOperator>(std::move(op), time);
}

}  // namespace weir::detail
