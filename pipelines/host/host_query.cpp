#include "host/event_rows.hpp"
#include "host/host_inputs.hpp"
#include "query/run/row_feed.hpp"
#include "query/run/row_pusher.hpp"
#include "stream/binding.hpp"
#include "weir/query/builder.hpp"

namespace weir::detail {
namespace {

/// A field or an expression that fails on an event closes the engine, as a typed pipeline's functions do.
class QueryFeed final : public FallibleFeed<RowRef> {
 public:
  QueryFeed(std::unique_ptr<Feed<RowRef>> feed, const HostFields& fields,
            std::shared_ptr<const Program> program, const TextReserve& text)
      : FallibleFeed(std::move(feed)),
        rows_(fields, program->input, text),
        pusher_(*program, text),
        program_(std::move(program)) {}

  Push push(const Byte& event) override {
    const RowRef row = prepared(event);
    return row.words == nullptr ? Push::closed : inner_->push(row);
  }
  Push try_push(const Byte& event) override {
    const RowRef row = prepared(event);
    return row.words == nullptr ? Push::closed : inner_->try_push(row);
  }

  std::size_t push_many(std::span<const Byte> events) override {
    const std::size_t bytes = rows_.event_bytes();
    std::size_t accepted = 0;
    for (std::size_t most = EventRows::kBatch; is_open() && accepted * bytes < events.size();) {
      const std::span<const Byte> left = events.subspan(accepted * bytes);
      const std::size_t count = std::min(left.size() / bytes, most);
      Word* rows = nullptr;
      try {
        rows = rows_.convert(left.data(), count);
        // The next batch comes from memory while this one goes through the window.
        const std::size_t next_end = std::min(left.size(), 2 * count * bytes);
        for (std::size_t at = count * bytes; at < next_end; at += kCacheLine) __builtin_prefetch(&left[at]);
        pusher_.push(*inner_, rows, count, accepted);
      } catch (...) {
        // The events before the one whose getter threw are good, and going one by one finds them.
        if (rows != nullptr || count == 1) fail();
        most = 1;
      }
    }
    return accepted;
  }

  void stop(Incomplete incomplete) override {
    error_ ? inner_->abandon() : inner_->stop(incomplete);
    rethrow_error();
  }

  void save(Saver& saver) override { save_row_feed(saver, *program_, *inner_); }

  // The events have times even if the query keeps no clock.
  [[nodiscard]] Timing timing() const noexcept override {
    return rows_.has_time() ? Timing::field : inner_->timing();
  }
  [[nodiscard]] Time peek_time(const Byte& event) const noexcept override {
    try {
      return rows_.has_time() ? within_time(rows_.time_of(event)) : kDawn;
    } catch (...) {
      return kDawn;
    }
  }

 private:
  /// Null if the engine is closed, or closes now.
  WEIR_INLINE RowRef prepared(const Byte& event) {
    if (!is_open()) return {};
    try {
      return pusher_.prepared(rows_.convert(event));
    } catch (...) {
      fail();
      return {};
    }
  }

  EventRows rows_;
  RowPusher pusher_;
  std::shared_ptr<const Program> program_;
};

CompiledQuery compile(const HostQuery& query) {
  const SourceInfo info = source_info_of(query);
  const StreamRules rules{.lateness = query.lateness,
                          .snapshots = query.on_snapshot != nullptr,
                          .sink_on_workers = query.on_workers,
                          .carries_all = query.on_late != nullptr};
  return compile_for(info, query.text, rules).query;
}

HostQuery::Callback showing(const HostQuery::Sink& sink, std::vector<OutputColumn> columns,
                            const Mute& mute) {
  return sink ? sink(std::move(columns), mute) : nullptr;
}

}  // namespace

std::string HostQuery::explain() const { return compile(*this).explanation; }

std::unique_ptr<ByteFeed> HostQuery::start(const Options& options, const Mute& mute, Loader* saved) const {
  const CompiledQuery query = compile(*this);
  if (!sink) throw std::invalid_argument("start: the query needs either sink() or sink_on_workers()");
  RowSinks sinks{showing(sink, query.output, mute), nullptr, showing(on_snapshot, query.held, kNeverMuted),
                 on_workers, nullptr};
  if (on_late) sinks.late = late_sink_of(*this, query.input);
  const PassingText passing(options);
  auto feed = make_row_feed(query.program, options, passing, std::move(sinks), !fields.time, saved);
  return std::make_unique<QueryFeed>(std::move(feed), fields, query.program, passing.reserve());
}

}  // namespace weir::detail
