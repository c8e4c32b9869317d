#pragma once

#include <string>

#include "weir/engine.hpp"
#include "weir/query/erased_feed.hpp"
#include "weir/query/fields.hpp"
#include "weir/query/row.hpp"

namespace weir::detail {

struct HostQuery {
  using Sink = std::function<void(const QueryRow&)>;

  /// Each of these throws QueryError.
  [[nodiscard]] std::string explain() const;
  [[nodiscard]] std::unique_ptr<ByteFeed> start(const Options& options) const;

  std::string text;
  HostFields fields;
  Time lateness = 0;
  Sink sink{};
  bool on_workers = false;
  Sink on_late{};
  Sink on_snapshot{};
};

/// Its steps mean what those of `weir::pipeline` do.
template <class Event>
class QueryBuilder {
 public:
  explicit QueryBuilder(HostQuery query) : query_(std::move(query)) {}

  [[nodiscard]] QueryBuilder lateness(Span wait) const {
    return with(&HostQuery::lateness, wait.nanoseconds);
  }
  [[nodiscard]] QueryBuilder sink(HostQuery::Sink sink) const {
    return with(&HostQuery::sink, std::move(sink)).with(&HostQuery::on_workers, false);
  }
  [[nodiscard]] QueryBuilder sink_on_workers(HostQuery::Sink sink) const {
    return with(&HostQuery::sink, std::move(sink)).with(&HostQuery::on_workers, true);
  }
  /// Gets a late event as a row of all its fields.
  [[nodiscard]] QueryBuilder on_late(HostQuery::Sink callback) const {
    return with(&HostQuery::on_late, std::move(callback));
  }
  /// Gets each held event as the query selects it; if the query aggregates, as the fields that it reads.
  [[nodiscard]] QueryBuilder on_snapshot(HostQuery::Sink callback) const {
    return with(&HostQuery::on_snapshot, std::move(callback));
  }

  /// The plan, as `weir explain` prints it. Throws QueryError.
  [[nodiscard]] std::string explain() const { return query_.explain(); }

  /// Throws QueryError, or std::invalid_argument for a bad option, before any thread starts.
  [[nodiscard]] Engine<Event> start(const Options& options = {}) const {
    return EngineAccess::make<Event>(std::make_unique<TypedOverBytes<Event>>(query_.start(options)), options,
                                     query_.lateness);
  }

 private:
  template <class T>
  [[nodiscard]] QueryBuilder with(T HostQuery::*step, T value) const {
    QueryBuilder more = *this;
    more.query_.*step = std::move(value);
    return more;
  }

  HostQuery query_;
};

}  // namespace weir::detail
