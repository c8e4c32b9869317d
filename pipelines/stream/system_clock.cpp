#include <algorithm>
#include <chrono>
#include <utility>

#include "stream/adapter.hpp"

namespace weir::detail {
namespace {

using std::chrono::steady_clock;

/// A timer fires at most this long after it is due. Its rows bear the due time all the same.
constexpr std::chrono::milliseconds kTick{10};

class SystemClock final : public Adapter {
 public:
  SystemClock(std::unique_ptr<Source> inner, SystemClockOptions options)
      : Adapter(std::move(inner)), options_(std::move(options)) {
    refresh_info();
  }

  [[nodiscard]] const SourceInfo& info() const override { return info_; }

  void settle(const Suits& suits) override {
    inner_->settle([&](const std::vector<Column>& columns) { return suits(with_time_column(columns)); });
    refresh_info();
  }

  void bind(const InputLayout& layout) override {
    layout_ = layout;
    InputLayout inner = layout;
    if (!options_.recorded) inner.time = kNoSlot;
    if (options_.column) {
      column_slot_ = inner.columns.back();
      inner.columns.pop_back();
    }
    inner_->bind(inner);
  }

  Batch read(Deadline deadline) override {
    const Batch batch = options_.recorded ? inner_->read(deadline) : read_and_stamp(deadline);
    if (batch.step == Step::rows && column_slot_ != kNoSlot) {
      for (std::size_t i = 0; i < batch.count; ++i)
        batch.rows[i * layout_.width + column_slot_] = word_of(time_at(batch, i));
    }
    if (batch.step == Step::bad_row) {
      fault_ = inner_->fault();
      if (!options_.recorded) fault_.time = now();
    }
    return batch;
  }

  [[nodiscard]] const Fault& fault() const override { return fault_; }

  /// Whatever has yet to come will be stamped later than all that has.
  [[nodiscard]] Backlog backlog() const override { return Backlog::unknown; }

  void save(Saver& saver, std::size_t unread) const override {
    saver.put(latest_);
    Adapter::save(saver, gave_own_step_ ? 0 : unread);
  }

  void load(Loader& saved) override {
    saved.read(latest_);
    Adapter::load(saved);
  }

 private:
  [[nodiscard]] std::vector<Column> with_time_column(std::vector<Column> columns) const {
    if (options_.column) columns.push_back({*options_.column, Type::timestamp, false});
    return columns;
  }

  void refresh_info() {
    info_ = inner_->info();
    info_.columns = with_time_column(std::move(info_.columns));
    info_.has_clock = true;
    info_.time_column = options_.column ? std::optional{info_.columns.size() - 1} : std::nullopt;
  }

  Batch read_and_stamp(Deadline deadline) {
    if (const std::optional<Time> start = std::exchange(options_.start, std::nullopt)) {
      gave_own_step_ = true;
      return {Step::clock, nullptr, 0, latest_ = std::max(latest_, *start)};
    }
    while (!ended_) {
      gave_own_step_ = false;
      const Batch batch = inner_->read(options_.ticks ? std::min(deadline, next_tick_) : deadline);
      if (batch.step == Step::clock) continue;  // A capture's clock, which this one replaces.
      if (batch.step == Step::rows) return stamp(batch);
      // The end moves the clock too, so that a window that has closed by now is not taken for partial.
      ended_ = batch.step == Step::end;
      const bool tick_due = batch.step == Step::idle && options_.ticks && steady_clock::now() >= next_tick_;
      if (!ended_ && !tick_due) return batch;
      next_tick_ = steady_clock::now() + kTick;
      gave_own_step_ = true;
      return {Step::clock, nullptr, 0, now()};
    }
    return {Step::end};
  }

  Batch stamp(const Batch& batch) {
    const Word time = word_of(now());
    for (std::size_t i = 0; i < batch.count; ++i) batch.rows[i * layout_.width + layout_.time] = time;
    return batch;
  }

  /// The system clock can be set back, and this must not be.
  Time now() { return latest_ = std::max(latest_, system_time()); }

  SystemClockOptions options_;
  SourceInfo info_;
  Fault fault_;
  Slot column_slot_ = kNoSlot;
  Time latest_ = kDawn;
  Deadline next_tick_ = steady_clock::now() + kTick;
  bool ended_ = false;
  bool gave_own_step_ = false;
};

}  // namespace

std::unique_ptr<Source> with_system_clock(std::unique_ptr<Source> source, SystemClockOptions options) {
  return std::make_unique<SystemClock>(std::move(source), std::move(options));
}

}  // namespace weir::detail
