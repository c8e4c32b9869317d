// The batches of a source on their way through a query, with an account of each row that is left out.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "query/filter_probe.hpp"
#include "query/row_engine.hpp"
#include "stream/bad_rows.hpp"
#include "stream/late_rows.hpp"

namespace weir::detail {

struct StreamSinks {
  RowSinks results;  ///< But for `late`, which the stream takes.
  /// Optional: bad and late rows, in the order of the input.
  RejectSink reject{};
  /// Optional: rows of the batch that the engine was given, those on which the query failed among them.
  std::function<void(const Batch& batch, std::size_t first, std::size_t count)> offered{};
  TimeStyle time_style{};  ///< For the causes of late rows.
};

class RowStream {
 public:
  /// `source` is bound as `binding` says, and both outlive this. With `saved`, it reads what `save` put
  /// there and goes on from that. Throws what RowEngine does.
  RowStream(const Source& source, const Binding& binding, const Options& options, StreamSinks sinks,
            Loader* saved = nullptr);

  /// The source's last batch, of good rows. Throws RefusedRow, after the rows before that one.
  Push push(const Batch& batch);
  /// The source's last batch was a bad row. If it only lacks a time, and the query's filters reject it,
  /// it counts as filtered. Throws RefusedRow.
  void reject();
  void advance_to(Time time);
  void drain();
  /// As `drain`, then puts the engine's state and the account of the rows, but nothing of the source.
  void save(Saver& saver);

  /// Before abandoning an engine whose windows are saved, and so are not to count as discarded. It gives the
  /// rows that are due, and `report` stays as it is then.
  void keep_report();
  [[nodiscard]] bool has_kept_report() const noexcept { return kept_report_.has_value(); }
  [[nodiscard]] Report report() const { return kept_report_ ? *kept_report_ : engine_.report(); }

  /// For what needs no account, such as a snapshot or the stop.
  [[nodiscard]] RowEngine& engine() noexcept { return engine_; }
  /// The rows that the engine took before those that `offered` is being shown.
  [[nodiscard]] std::uint64_t pushed() const noexcept { return pushed_; }
  [[nodiscard]] const BadRows& bad_rows() const noexcept { return bad_; }
  [[nodiscard]] const LateRows& late_rows() const noexcept { return late_; }

 private:
  RowSinks with_late(RowSinks sinks);
  void reject(std::size_t index, const Fault& fault);

  const Source& source_;
  const Binding& binding_;
  decltype(StreamSinks::offered) offered_;
  BadRows bad_;
  LateRows late_;
  std::optional<FilterProbe> probe_;
  std::uint64_t pushed_ = 0;
  std::optional<Report> kept_report_;
  RowEngine engine_;  // Last, since it may call `late_` until it has stopped.
};

}  // namespace weir::detail
