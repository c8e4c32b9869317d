#pragma once

#include <string>

#include "weir/engine.hpp"
#include "weir/query/erased_feed.hpp"
#include "weir/query/fields.hpp"
#include "weir/query/row.hpp"
#include "weir/runtime/guarded_feed.hpp"

namespace weir::detail {

template <class F>
concept QuerySink = std::invocable<F&, const QueryRow&> && std::copy_constructible<F>;

struct HostQuery {
  using Callback = std::function<void(const OutputRow&)>;
  /// Given the columns, makes the engine's callback, into which the host's function is inlined.
  using Sink = std::function<Callback(std::vector<OutputColumn>, const Mute&)>;

  static Sink sink_of(QuerySink auto given) {
    return [given = std::move(given)](std::vector<OutputColumn> columns, const Mute& mute) -> Callback {
      return [show = given, columns = std::move(columns), &mute](const OutputRow& row) mutable {
        if (mute.on) return;
        const QueryRow shown(row, columns);
        show(shown);
      };
    };
  }

  /// Each of these throws QueryError.
  [[nodiscard]] std::string explain() const;
  [[nodiscard]] std::unique_ptr<ByteFeed> start(const Options& options, const Mute& mute,
                                                Loader* saved) const;

  std::string text;
  HostFields fields;
  Time lateness = 0;
  Sink sink{};
  bool on_workers = false;
  Sink on_late{};
  Sink on_snapshot{};
};

/// Gives `feed` back once it has the rows of the lookups. Throws what closed it, if anything did.
std::unique_ptr<ByteFeed> with_lookups(std::unique_ptr<ByteFeed> feed, const HostFields& fields);

/// Its steps mean what those of `weir::pipeline` do.
template <class Event, class EventFeed = TypedOverBytes<Event>>
class QueryBuilder {
 public:
  explicit QueryBuilder(HostQuery query) : query_(std::move(query)) {}

  [[nodiscard]] QueryBuilder lateness(Span wait) const {
    return with(&HostQuery::lateness, wait.nanoseconds);
  }
  [[nodiscard]] QueryBuilder sink(QuerySink auto sink) const {
    return with(&HostQuery::sink, HostQuery::sink_of(std::move(sink))).with(&HostQuery::on_workers, false);
  }
  [[nodiscard]] QueryBuilder sink_on_workers(QuerySink auto sink) const {
    return with(&HostQuery::sink, HostQuery::sink_of(std::move(sink))).with(&HostQuery::on_workers, true);
  }
  /// Gets a late event as a row of all its fields. Among several inputs, `_input` is its stream's number.
  [[nodiscard]] QueryBuilder on_late(QuerySink auto callback) const {
    return with(&HostQuery::on_late, HostQuery::sink_of(std::move(callback)));
  }
  /// Gets each held event as the query selects it; if the query aggregates, as the fields that it reads.
  [[nodiscard]] QueryBuilder on_snapshot(QuerySink auto callback) const {
    return with(&HostQuery::on_snapshot, HostQuery::sink_of(std::move(callback)));
  }

  /// Unlike the others, this callback gets the event itself.
  template <JumpCallback<Event> Callback = Ignore>
  [[nodiscard]] QueryBuilder max_jump(Span most, Callback callback = {}) const {
    QueryBuilder more = *this;
    more.guards_.jump = {most.nanoseconds, std::move(callback)};
    return more;
  }
  [[nodiscard]] QueryBuilder on_error(ErrorCallback auto callback) const {
    QueryBuilder more = *this;
    more.guards_.on_error = std::move(callback);
    return more;
  }

  /// The plan, as `weir explain` prints it. Throws QueryError.
  [[nodiscard]] std::string explain() const { return query_.explain(); }

  /// Throws QueryError, or std::invalid_argument for a bad option, before any thread starts.
  [[nodiscard]] Engine<Event> start(const Options& options = {}) const {
    return start_from(nullptr, {}, options);
  }

  /// The checkpoint has the rows of the lookups, so those are not read again.
  [[nodiscard]] Engine<Event> resume(const std::string& path, const Options& options = {}) const {
    return EngineAccess::as_resumed(resume_engine(
        path, [&](SavedEngine& saved) { return start_from(&saved.feed, saved.guards, options); }));
  }

 private:
  [[nodiscard]] Engine<Event> start_from(Loader* saved, GuardCounts so_far, const Options& options) const {
    auto mute = std::make_unique<Mute>();
    std::unique_ptr<ByteFeed> bytes = query_.start(options, *mute, saved);
    if (saved == nullptr) bytes = with_lookups(std::move(bytes), query_.fields);
    auto feed = with_guards<Event>(std::make_unique<EventFeed>(std::move(bytes)),
                                   {guards_.jump, guards_.on_error, so_far});
    return EngineAccess::make(std::move(feed), options, query_.lateness, std::move(mute));
  }

  template <class T>
  [[nodiscard]] QueryBuilder with(T HostQuery::*step, T value) const {
    QueryBuilder more = *this;
    more.query_.*step = std::move(value);
    return more;
  }

  HostQuery query_;
  Guards<Event> guards_;
};

}  // namespace weir::detail
