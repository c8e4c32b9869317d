#include "query/row_engine.hpp"

#include "query/run/row_feed.hpp"
#include "query/run/row_pusher.hpp"

namespace weir::detail {

class RowEngine::Impl {
 public:
  std::unique_ptr<Feed<RowRef>> feed;
  RowPusher preparer;
};

RowEngine::RowEngine(const CompiledQuery& query, const Options& options, RowSinks sinks)
    : impl_(new Impl{make_row_feed(query.plan, options, std::move(sinks), false), RowPusher(*query.plan)}) {}

RowEngine::~RowEngine() { stop_quietly(*this); }

Push RowEngine::push(Word* rows, std::size_t count) {
  if (!impl_->feed->is_open()) return Push::closed;
  std::size_t accepted = 0;
  impl_->preparer.push(*impl_->feed, rows, count, accepted);
  return accepted == count && impl_->feed->is_open() ? Push::accepted : Push::closed;
}

Push RowEngine::try_push(Word* row) {
  return impl_->feed->is_open() ? impl_->preparer.try_push(*impl_->feed, row) : Push::closed;
}

void RowEngine::advance_to(Time time) { impl_->feed->advance_to(time); }
void RowEngine::poll() { impl_->feed->poll(); }
void RowEngine::drain() { impl_->feed->drain(); }
void RowEngine::snapshot() { impl_->feed->snapshot(); }
Report RowEngine::report() const { return impl_->feed->report(); }
Time RowEngine::clock() const { return impl_->feed->clock(); }

Report RowEngine::stop(Incomplete incomplete) {
  impl_->feed->stop(incomplete);
  return report();
}

}  // namespace weir::detail
