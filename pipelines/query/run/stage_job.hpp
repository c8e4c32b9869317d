// A stage, as core's runtime sees it.
#pragma once

#include "query/run/any_operator.hpp"
#include "query/run/stage_feed.hpp"
#include "rows/packet.hpp"
#include "weir/runtime/make_feed.hpp"

namespace weir::detail {

class RowOperator {
 public:
  explicit RowOperator(std::unique_ptr<AnyOperator> op) : op_(std::move(op)) {}

  void begin(Time start, RowOutput& out) { op_->begin(start, out); }
  void event(RowRef event, Time time, Stamp stamp, RowOutput& out) { op_->event(event, time, stamp, out); }
  void events(EventRun<RowRef>& run, RowOutput& out) { op_->events(run, out); }
  void advance(Time clock, RowOutput& out) { op_->advance(clock, out); }
  void flush(Time clock, RowOutput& out) { op_->flush(clock, out); }
  void collect(std::vector<HeldEvent>& held) const { op_->collect(held); }
  void save(Saver& saver) { op_->save(saver); }
  void load(const Resuming& from) { op_->load(from); }
  [[nodiscard]] Time next_due() const noexcept { return op_->next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept { return op_->keys(); }

 private:
  std::unique_ptr<AnyOperator> op_;
};

class RowJob {
 public:
  using Event = RowRef;
  using Row = OutputRow;
  using Operator = RowOperator;
  static constexpr bool kStampsAhead = true;

  RowJob(StageSetting setting, std::function<void()> unseen_rows)
      : program_(std::move(setting.program)),
        text_(std::move(setting.text)),
        budget_(setting.budget),
        unseen_rows_(std::move(unseen_rows)),
        stage_(&setting.stage),
        events_(stage_->events),
        frame_(stage_->output.frame),
        route_(stage_->route),
        time_(stage_->clock),
        passes_(stage_->preparation.passes),
        timing_(time_ == kNoSlot       ? Timing::none
                : setting.system_clock ? Timing::system
                                       : Timing::field),
        starts_early_(stage_->starts_early),
        clock_moves_last_(is<SessionPlan>() && stage_->time == time_) {}

  RowOperator make_operator(Arena& arena, const Capacity& capacity) const {
    const auto* windows = std::get_if<DataWindowPlan>(&stage_->window);
    arena.reserve(texts_held(capacity, windows), Text::piece_bytes(1));
    const auto make = windows != nullptr ? windows->store == StoreKind::linked ? make_linked_operator
                                           : windows->store == StoreKind::slot ? make_slot_operator
                                                                               : make_aggregating_operator
                      : is<OverPlan>()   ? make_over_operator
                      : is<JoinPlan>()   ? make_join_operator
                      : is<SortPlan>()   ? make_sort_operator
                      : is<FinalPlan>()  ? make_final_operator
                                         : make_function_operator;
    auto op = make({*stage_, arena, capacity, text_.reserve(), unseen_rows_});
    return RowOperator(timing_ == Timing::system ? with_times_in_rows(std::move(op), time_) : std::move(op));
  }
  [[nodiscard]] std::string name() const { return stage_->window_name; }
  [[nodiscard]] std::string description() const { return describe_layout(*stage_); }
  [[nodiscard]] MemoryBudget budget() const { return {budget_.limit, name(), budget_.used}; }
  [[nodiscard]] std::uint64_t grown() const noexcept {
    return program_->is_single ? text_.grown() : 0;  // Stages share the count.
  }

  [[nodiscard]] Timing timing() const noexcept { return timing_; }
  [[nodiscard]] RowTime time_getter() const noexcept { return {time_}; }
  [[nodiscard]] Time time_of(RowRef event) const noexcept { return time_getter()(event); }
  [[nodiscard]] bool filters() const noexcept { return passes_ != kNoSlot; }
  [[nodiscard]] auto filter() const noexcept {
    return [slot = passes_](RowRef event) { return event.words[slot]; };
  }
  [[nodiscard]] bool passes(RowRef event) const noexcept { return !filters() || filter()(event) != 0; }
  [[nodiscard]] std::uint64_t hash(RowRef event) const noexcept { return route_.hash(route_.probe(event)); }
  [[nodiscard]] bool starts_early() const noexcept { return starts_early_; }
  [[nodiscard]] bool clock_moves_last() const noexcept { return clock_moves_last_; }

  [[nodiscard]] std::size_t hold_bytes() const noexcept {
    if (!Packet::may_have_cargo(events_) && !Packet::may_have_cargo(frame_)) return 0;
    constexpr std::size_t kWidestRows = 8;
    return std::max(text_.reserve().bytes, kWidestRows * std::max(events_.bytes(), frame_.bytes()));
  }
  [[nodiscard]] std::size_t cargo_of(RowRef event) const noexcept {
    return Packet::cargo_of(event.words, events_);
  }
  [[nodiscard]] std::size_t cargo_of(const OutputRow& row) const noexcept {
    return Packet::cargo_of(row.words, frame_);
  }

  // The time travels in the row, so that a narrow event crosses between cores in one cache line.
  using EventParcel = Packet;
  void pack_event(Packet& packet, RowRef event, Time time, Byte* cargo) const noexcept {
    Word* copy = packet.pack(event.words, events_, cargo);
    if (timing_ == Timing::system) copy[time_] = word_of(time);
  }
  [[nodiscard]] RowRef unpack_event(const Packet& packet) const noexcept { return {packet.row(events_)}; }
  [[nodiscard]] Time unpack_time(const Packet& packet) const noexcept {
    return timing_ == Timing::none ? kDawn : within_time(time_of(unpack_event(packet)));
  }

  struct RowParcel {
    Time time = 0;
    Op op = Op::insert;
    bool partial = false;
    bool by_timer = false;
    Packet packet;
  };
  void pack_row(RowParcel& parcel, const OutputRow& row, Byte* cargo) const noexcept {
    parcel.time = row.time;
    parcel.op = row.op;
    parcel.partial = row.partial;
    parcel.by_timer = row.by_timer;
    parcel.packet.pack(row.words, frame_, cargo);
  }
  [[nodiscard]] OutputRow unpack_row(const RowParcel& parcel) const noexcept {
    return {parcel.packet.row(frame_), parcel.time, parcel.op, parcel.partial, parcel.by_timer};
  }
  void pack_late(RowParcel& parcel, RowRef event, Byte* cargo) const noexcept {
    parcel.packet.pack(event.words, events_, cargo);
  }
  [[nodiscard]] RowRef unpack_late(const RowParcel& parcel) const noexcept {
    return unpack_event(parcel.packet);
  }

 private:
  template <class Plan>
  [[nodiscard]] bool is() const noexcept {
    return std::holds_alternative<Plan>(stage_->window);
  }

  /// Keys, kept events and slices that wait out the lateness have their own copies of long text. So do each
  /// aggregate and a window's own keys, unless they can share a linked event's.
  [[nodiscard]] std::size_t texts_held(const Capacity& capacity, const DataWindowPlan* windows) const {
    constexpr std::size_t kPassingThrough = 64;
    const bool linked = windows != nullptr && windows->store == StoreKind::linked;
    const auto copies = []<class Window>(const Window& window) {
      return std::size_t{KeyedWindow<Window>} + std::size_t{window.breaks_ties()};
    };
    const std::size_t per_key = capacity.keys + kPassingThrough;
    const std::size_t per_event =
        linked               ? capacity.events
        : windows != nullptr ? capacity.events * std::visit(copies, windows->members.front())
        : is<OverPlan>() || is<JoinPlan>() || is<SortPlan>() ? 2 * std::max(capacity.keys, capacity.events)
        : stage_->trail.most_lag() != 0                      ? std::max(capacity.keys, capacity.events)
                                                             : 0;
    std::size_t of_text = 0;
    for (const auto& [call, result] : stage_->aggregates)
      of_text += std::size_t{call.type.may_point()} + std::size_t{call.second_type.may_point()};
    return stage_->events.text.size() * (per_key + per_event) +
           (linked ? 0 : of_text * (per_key + capacity.events));
  }

  std::shared_ptr<const Program> program_;
  PassingText text_;
  MemoryBudget budget_;
  std::function<void()> unseen_rows_;
  const Stage* stage_;
  RowEvents events_;
  RowEvents frame_;
  RowKeys route_;
  Slot time_;
  Slot passes_;
  Timing timing_;
  bool starts_early_;
  bool clock_moves_last_;
};

class JobSinks {
 public:
  JobSinks(const Stage& stage, RowSinks sinks)
      : sinks_(std::move(sinks)), projector_(stage.held, {}), selected_(stage.preparation.selected) {}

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

template <class Sync>
std::unique_ptr<Feed<RowRef>> make_stage_feed_on(StageSetting setting, Options options, RowSinks sinks) {
  check_options(options);
  if (setting.stage.route.is_global()) options.workers = std::min(options.workers, 1);
  const bool on_workers = sinks.on_workers;
  auto unseen_rows = std::move(sinks.unseen_rows);
  JobSinks job_sinks(setting.stage, std::move(sinks));
  Loader* const saved = setting.saved;
  RowJob job(std::move(setting), std::move(unseen_rows));
  return on_workers ? make_feed<false, Sync>(std::move(job), std::move(job_sinks), options, saved)
                    : make_feed<true, Sync>(std::move(job), std::move(job_sinks), options, saved);
}

}  // namespace weir::detail
