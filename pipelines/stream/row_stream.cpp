#include "stream/row_stream.hpp"

#include <utility>

#include "weir/base/assert.hpp"

namespace weir::detail {

RowStream::RowStream(const Source& source, const Binding& binding, const Options& options, StreamSinks sinks,
                     Loader* saved)
    : source_(source),
      binding_(binding),
      offered_(std::move(sinks.offered)),
      bad_(source, binding.rules.skips_bad_rows, sinks.reject),
      late_(source, binding, sinks.time_style, sinks.reject),
      engine_(binding.query, options, with_late(std::move(sinks.results)), saved) {
  WEIR_ASSERT(binding.rules.lists_late_rows == bad_.are_listed());
  if (saved == nullptr) return;
  try {
    saved->read(pushed_);
    bad_.load(*saved);
    late_.load(*saved);
  } catch (...) {
    engine_.abandon();  // Or its destructor would release what it has loaded.
    throw;
  }
}

RowSinks RowStream::with_late(RowSinks sinks) {
  if (binding_.can_be_late) sinks.late = [this](const Word* row, Time clock) { late_.on_late(row, clock); };
  return sinks;
}

Push RowStream::push(const Batch& batch) {
  Push result = Push::accepted;
  for (std::size_t first = 0; first < batch.count;) {
    late_.watch(batch, first, batch.count);
    try {
      result = engine_.push(batch.rows + first * binding_.layout.width, batch.count - first);
      if (offered_) offered_(batch, first, batch.count - first);
      pushed_ += batch.count - first;
      first = batch.count;
    } catch (const BadRow& bad) {
      if (offered_) offered_(batch, first, bad.index() + 1);
      pushed_ += bad.index();
      late_.take_back(batch, first, first + bad.index());
      reject(first + bad.index(), {"", bad.what(), {}});
      first += bad.index() + 1;
    }
  }
  if (late_.has_many_notes()) drain();
  return result;
}

void RowStream::reject() {
  const Fault& fault = source_.fault();
  if (!fault.timeless_row.empty() && !probe_) probe_.emplace(binding_.query);
  if (fault.timeless_row.empty() || !probe_ || !probe_->rejects(fault.timeless_row)) return reject(0, fault);
  std::vector<Word> row = fault.timeless_row;
  if (engine_.push(row.data(), 1) == Push::accepted) ++pushed_;
}

void RowStream::reject(std::size_t index, const Fault& fault) {
  // The list keeps the order of the input, and the rows before this one may be all that LIMIT wants.
  if ((bad_.are_listed() && late_.has_notes()) || binding_.query.may_end_input) drain();
  if (!engine_.is_satisfied()) bad_.add(index, fault);
}

void RowStream::advance_to(Time time) {
  engine_.advance_to(time);
  late_.clock_moved(time);
}

void RowStream::drain() {
  engine_.drain();
  late_.forget_notes();
}

void RowStream::save(Saver& saver) {
  engine_.save(saver);
  late_.forget_notes();
  saver.put(pushed_);
  bad_.save(saver);
  late_.save(saver);
}

void RowStream::keep_report() {
  drain();
  kept_report_ = engine_.report();
}

}  // namespace weir::detail
