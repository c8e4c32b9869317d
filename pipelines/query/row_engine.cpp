#include "query/row_engine.hpp"

#include "query/run/row_feed.hpp"
#include "query/run/row_pusher.hpp"

namespace weir::detail {

namespace {

// Whoever names a file does not know how wide its rows are, and the reserve is touched at the start.
Options reserve_for_width(Options options, std::size_t width) {
  constexpr std::size_t kUsualWidth = 16;
  const std::size_t times_wider = std::max<std::size_t>(width / kUsualWidth, 1);
  options.reserve_keys /= times_wider;
  options.reserve_events /= times_wider;
  return options;
}

}  // namespace

class RowEngine::Impl {
 public:
  Impl(const CompiledQuery& query, const Options& options, RowSinks sinks, const PassingText& text,
       Loader* saved)
      : program(query.program),
        feed(make_row_feed(query.program, reserve_for_width(options, query.input.width), text,
                           std::move(sinks), false, saved)),
        pusher(*query.program, text.reserve()) {}

  std::shared_ptr<const Program> program;
  std::unique_ptr<Feed<RowRef>> feed;
  RowPusher pusher;
};

RowEngine::RowEngine(const CompiledQuery& query, const Options& options, RowSinks sinks, Loader* saved)
    : impl_(std::make_unique<Impl>(query, options, std::move(sinks), PassingText(options), saved)) {}

RowEngine::~RowEngine() { stop_quietly(*this); }

Push RowEngine::push(Word* rows, std::size_t count) {
  if (!impl_->feed->is_open()) return Push::closed;
  std::size_t accepted = 0;
  if (count == 1) {
    accepted = impl_->feed->push(impl_->pusher.prepared(rows)) == Push::accepted ? 1 : 0;
  } else {
    impl_->pusher.push(*impl_->feed, rows, count, accepted);
  }
  return accepted == count && impl_->feed->is_open() ? Push::accepted : Push::closed;
}

Push RowEngine::try_push(Word* row) {
  return impl_->feed->is_open() ? impl_->feed->try_push(impl_->pusher.prepared(row)) : Push::closed;
}

void RowEngine::advance_to(Time time) { impl_->feed->advance_to(time); }
void RowEngine::poll() { impl_->feed->poll(); }
void RowEngine::drain() { impl_->feed->drain(); }
void RowEngine::snapshot() { impl_->feed->snapshot(); }
void RowEngine::save(Saver& saver) { save_row_feed(saver, *impl_->program, *impl_->feed); }
void RowEngine::abandon() { impl_->feed->abandon(); }
bool RowEngine::is_satisfied() const noexcept { return impl_->feed->is_satisfied(); }
bool RowEngine::is_open() const { return impl_->feed->is_open(); }
Report RowEngine::report() const { return impl_->feed->report(); }
Time RowEngine::clock() const { return impl_->feed->clock(); }

Report RowEngine::stop(Incomplete incomplete) {
  impl_->feed->stop(incomplete);
  return report();
}

}  // namespace weir::detail
