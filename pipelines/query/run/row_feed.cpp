#include "query/run/row_feed.hpp"

#include "query/run/any_operator.hpp"
#include "rows/packet.hpp"
#include "weir/runtime/make_feed.hpp"

namespace weir::detail {
namespace {

class RowOperator {
 public:
  RowOperator(std::unique_ptr<AnyOperator> op, bool takes_runs)
      : op_(std::move(op)), takes_runs_(takes_runs) {}

  void begin(Time start, RowOutput& out) { op_->begin(start, out); }
  void event(RowRef event, Time time, Stamp stamp, RowOutput& out) { op_->event(event, time, stamp, out); }
  void advance(Time clock, RowOutput& out) { op_->advance(clock, out); }
  void flush(Time clock, RowOutput& out) { op_->flush(clock, out); }
  void collect(std::vector<HeldEvent>& held) const { op_->collect(held); }
  [[nodiscard]] Time next_due() const noexcept { return op_->next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept { return op_->keys(); }

  void take_run(std::span<const RowRef> events, Time& clock, Counter& accepted, RowOutput& out) {
    if (takes_runs_) op_->take_run(events, clock, accepted, out);
  }

 private:
  std::unique_ptr<AnyOperator> op_;
  bool takes_runs_;
};

class RowJob {
 public:
  using Event = RowRef;
  using Row = OutputRow;
  using Operator = RowOperator;

  RowJob(std::shared_ptr<const Plan> plan, bool system_clock)
      : plan_(std::move(plan)),
        time_(plan_->time),
        passes_(plan_->preparation.passes),
        timing_(time_ == kNoSlot ? Timing::none
                : system_clock   ? Timing::system
                                 : Timing::field),
        starts_early_(plan_->starts_early),
        clock_moves_last_(std::holds_alternative<SessionPlan>(plan_->window)) {}

  RowOperator make_operator(Arena& arena, const Capacity& capacity) const {
    const auto* windows = std::get_if<DataWindowPlan>(&plan_->window);
    const bool linked = windows != nullptr && windows->store == StoreKind::linked;
    arena.reserve(texts_held(capacity, linked), Text::piece_bytes(1));
    const auto make = windows == nullptr ? make_function_operator
                      : linked           ? make_linked_operator
                                         : make_aggregating_operator;
    return {make(*plan_, arena, capacity), timing_ != Timing::system && !clock_moves_last_};
  }
  [[nodiscard]] std::string name() const { return plan_->window_name; }

  [[nodiscard]] Timing timing() const noexcept { return timing_; }
  [[nodiscard]] Time time_of(RowRef event) const noexcept { return integer_of(event.words[time_]); }
  [[nodiscard]] bool passes(RowRef event) const noexcept {
    return passes_ == kNoSlot || event.words[passes_] != 0;
  }
  [[nodiscard]] std::uint64_t hash(RowRef event) const noexcept {
    return plan_->route.hash(plan_->route.probe(event));
  }
  [[nodiscard]] bool starts_early() const noexcept { return starts_early_; }
  [[nodiscard]] bool clock_moves_last() const noexcept { return clock_moves_last_; }

  using EventParcel = Packet;
  void pack_event(Packet& packet, RowRef event) const {
    packet.pack(event.words, plan_->events.width, plan_->events.text);
  }
  [[nodiscard]] RowRef unpack_event(const Packet& packet) const noexcept {
    return {packet.row(plan_->events.width)};
  }

  struct RowParcel {
    Time time = 0;
    Op op = Op::insert;
    bool partial = false;
    Packet packet;
  };
  void pack_row(RowParcel& parcel, const OutputRow& row) const {
    parcel.time = row.time;
    parcel.op = row.op;
    parcel.partial = row.partial;
    parcel.packet.pack(row.words, plan_->output.width, plan_->output.text);
  }
  [[nodiscard]] OutputRow unpack_row(const RowParcel& parcel) const noexcept {
    return {parcel.packet.row(plan_->output.width), parcel.time, parcel.op, parcel.partial};
  }
  void pack_late(RowParcel& parcel, RowRef event) const { pack_event(parcel.packet, event); }
  [[nodiscard]] RowRef unpack_late(const RowParcel& parcel) const noexcept {
    return unpack_event(parcel.packet);
  }

 private:
  /// Keys, kept events and slices that wait out the lateness have their own copies of long text. So does
  /// each aggregate, unless it can share a kept event's.
  [[nodiscard]] std::size_t texts_held(const Capacity& capacity, bool linked) const noexcept {
    constexpr std::size_t kPassingThrough = 64;
    const std::size_t per_key = capacity.keys + kPassingThrough;
    const std::size_t per_event = linked                 ? capacity.events
                                  : plan_->lateness != 0 ? std::max(capacity.keys, capacity.events)
                                                         : 0;
    return plan_->events.text.size() * (per_key + per_event) +
           (linked ? 0 : plan_->aggregates.of_text() * (per_key + capacity.events));
  }

  std::shared_ptr<const Plan> plan_;
  Slot time_;
  Slot passes_;
  Timing timing_;
  bool starts_early_;
  bool clock_moves_last_;
};

class JobSinks {
 public:
  JobSinks(const Plan& plan, RowSinks sinks)
      : sinks_(std::move(sinks)), projector_(plan.held), selected_(plan.preparation.selected) {}

  void row(const OutputRow& row) const { sinks_.row(row); }
  void late(RowRef event, Time clock) const {
    if (sinks_.late) sinks_.late(event.words, clock);
  }

  [[nodiscard]] bool shows_held() const noexcept { return sinks_.held != nullptr; }
  void held(const Byte* kept, Time clock) {
    const Word* event = RowEvents::view(kept).words;
    if (selected_ != kNoSlot && event[selected_] == 0) return;
    const Word* frame = projector_.begin({});
    if (projector_.finish(event)) sinks_.held({frame, clock});
  }

 private:
  RowSinks sinks_;
  Projector projector_;
  Slot selected_;
};

}  // namespace

std::unique_ptr<Feed<RowRef>> make_row_feed(std::shared_ptr<const Plan> plan, Options options, RowSinks sinks,
                                            bool system_clock) {
  check_options(options);
  if (plan->route.is_global()) options.workers = std::min(options.workers, 1);
  const bool on_workers = sinks.on_workers;
  JobSinks job_sinks(*plan, std::move(sinks));
  RowJob job(std::move(plan), system_clock);
  return on_workers ? make_feed<false>(std::move(job), std::move(job_sinks), options)
                    : make_feed<true>(std::move(job), std::move(job_sinks), options);
}

}  // namespace weir::detail
