#include "run/order_watch.hpp"

#include <utility>

#include "console.hpp"
#include "stream/bad_rows.hpp"

namespace weir::cli {

OrderWatch::OrderWatch(const BoundQuery& bound) : bound_(bound) {
  const QueryOutline& query = bound.input.query;
  if (!query.expects_order || bound.input.first_stream().settings.reorders) return;
  const std::vector<Column>& columns = bound.input.source->info().columns;
  const auto own = query.timestamp_hint ? find_column(columns, *query.timestamp_hint) : std::nullopt;
  slot_ = bound.layout.time;
  // Doubles that are not negative have the order of their words.
  if (slot_ == kNoSlot && own && !columns[*own].type.may_point()) slot_ = bound.layout.columns[*own];
}

void OrderWatch::watch(const Batch& batch) {
  if (slot_ == kNoSlot) return;
  const std::size_t width = bound_.layout.width;
  Disorder disorder = disorder_;
  for (std::size_t i = 0; i < batch.count; ++i) {
    const Time time = integer_of(batch.rows[i * width + slot_]);
    if (time < disorder.latest) [[unlikely]] {
      // A record with no element has no time, and that of a retraction may be old.
      if (time == kDawn || is_null(batch.rows + i * width, slot_) || bound_.input.settings.id) continue;
      if (disorder.stragglers == 0) first_place_ = place_of(bound_.input.source->origin(i));
    }
    disorder.add(time);
  }
  disorder_ = disorder;
}

void OrderWatch::warn() {
  if (disorder_.stragglers == 0 || std::exchange(has_warned_, true)) return;
  const bool one = disorder_.stragglers == 1;
  console::warning(counted(disorder_.stragglers, "row") +
                   " came out of order of time, and a # window takes rows as they come\n  " +
                   (one ? "it" : "the first") + " was " + first_place_ + "\n  " +
                   reorder_option(slot_ == bound_.layout.time ? disorder_.worst_delay : kNever) +
                   " would have sorted " + (one ? "it" : "them"));
}

}  // namespace weir::cli
