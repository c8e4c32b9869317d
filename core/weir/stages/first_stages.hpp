// The operator of a staged pipeline: a partition of the first stage of each branch.
#pragma once

#include <tuple>

#include "weir/stages/common_event.hpp"
#include "weir/stages/staged_row.hpp"

namespace weir::detail {

/// An event, and the branches that are to take it on one worker.
template <class Input>
struct Routed {
  Uninitialized<Input> input;
  Time time = 0;
  BranchSet branches = 0;
};

/// An output that has `sinks` has the later stages, which then keep time with these. Any other is a ring.
template <class Job, class... Stages>
class FirstStages {
 public:
  using Input = typename Job::Event;

  FirstStages(const Job& job, Arena& arena, const Capacity& capacity)
      : FirstStages(job, arena, capacity, std::index_sequence_for<Stages...>{}) {}

  void begin(Time start, auto& out) {
    out.at({start, 0});
    tell<StagedKind::start>(start, out);
    each([&](auto at, auto& stage) { stage.begin(start, onward<at>(out)); });
    find_next_due(out);
  }

  /// With no workers, the feed calls these three.
  WEIR_INLINE void count(const Input& input, BranchSet takers) noexcept {
    count_routed(input, takers, [&](auto at) -> StageCounts& { return std::get<at>(stages_).counts; });
  }

  /// Takes out of `takers` those that can add it with no row, and so in
  /// any order. True if that is all that the event calls for.
  WEIR_INLINE bool take_quietly(const Input& input, BranchSet& takers, Time time) {
    if (next_due_ <= time) [[unlikely]] {
      return false;
    }
    std::array<Entry, kCount> entries{};  // All are found first, so that their cache misses overlap.
    for_takers(input, takers, time,
               [&](auto at, auto& stage, const auto& event, Time own)
                   WEIR_INLINE_LAMBDA { entries[at] = stage.quiet_entry(event, own); });
    for_takers(input, takers, time,
               [&](auto at, auto& stage, const auto& event, Time own) WEIR_INLINE_LAMBDA {
                 if (entries[at].key == nullptr) [[unlikely]] {
                   return;
                 }
                 stage.take_quietly(entries[at], event, own);
                 takers &= ~(BranchSet{1} << at);
               });
    return takers == 0;
  }

  WEIR_INLINE void take(const Input& input, BranchSet takers, Time time, Stamp stamp, auto& out) {
    if constexpr (Job::clock_moves_last()) {
      take_in<true>(input, takers, time, stamp, out);
      stamp.time = std::max(stamp.time, time);
    }
    take_in<false>(input, takers, time, stamp, out);
  }

  WEIR_INLINE void event(const Routed<Input>& routed, Time time, Stamp place, auto& out) {
    take(routed.input.value, routed.branches, time, {place.time, StagedOrder::arrival_in(place.arrival)},
         out);
  }

  WEIR_INLINE void advance(Time clock, auto& out) {
    if (next_due_ <= clock) [[unlikely]] {
      fire_timers(clock, out);
    }
  }

  void flush(Time clock, auto& out) {
    tell<StagedKind::stop>(clock, out);
    each([&](auto at, auto& stage) {
      if constexpr (!kHasSinks<decltype(out)>) out.next_stop_round();
      stage.flush(clock, onward<at, true>(out));
    });
    if constexpr (kHasSinks<decltype(out)>) out.sinks.flush(clock);
  }

  void close() noexcept {
    each([](auto /*at*/, auto& stage) { stage.close(); });
  }

  void save(Saver& saver) {
    each([&](auto /*at*/, auto& stage) { stage.save(saver); });
  }
  void load(const Resuming& from) {
    each([&](auto at, auto& stage) { stage.load(from.with(job_.share_of(at, from.share))); });
    // Later stages may keep time with these, and the first move of the clock finds out.
    if (from.clock != kDawn) next_due_ = from.clock + 1;
  }

  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  [[nodiscard]] Time next_due() const noexcept { return next_due_; }
  [[nodiscard]] std::uint64_t keys() const noexcept {
    return std::apply([](const auto&... stage) { return (stage.keys() + ...); }, stages_);
  }
  void add_to(Report& report) const noexcept {
    for_each_index<kCount>([&](auto at) { std::get<at>(stages_).counts.add_to(job_.report_of(at, report)); });
  }

  /// `counts_of(at)` gives a branch's counts. One that takes every type of event has the feed's `accepted`.
  WEIR_INLINE static void count_routed(const Input& input, BranchSet branches, auto counts_of) noexcept {
    for_each_index<kCount>([&](auto at) WEIR_INLINE_LAMBDA {
      if (!is_own_event<typename Stage<at>::Input>(input)) return;
      if constexpr (!std::is_same_v<typename Stage<at>::Input, Input>) counts_of(at).accepted.add();
      if ((branches >> at & 1U) == 0) counts_of(at).filtered.add();
    });
  }

 private:
  using Row = StagedRow<Stages...>;
  template <std::size_t kAt>
  using Stage = typename Row::template Stage<kAt>;
  static constexpr std::size_t kCount = sizeof...(Stages);
  template <class Out>
  static constexpr bool kHasSinks = requires(Out out) { out.sinks; };

  template <std::size_t... kAt>
  FirstStages(const Job& job, Arena& arena, const Capacity& capacity, std::index_sequence<kAt...> /*all*/)
      : job_(job),
        stages_(typename RunningStage<Stages, true>::Parts{job.template stage<kAt>(), arena, capacity}...) {}

  template <std::size_t kAt, class Out>
  struct ToLaterStages {
    WEIR_INLINE void row(const auto& row, Handover handover, const auto& /*from*/) const {
      out.sinks.template take<kAt>(row, handover);
    }
    void late(const auto& event, Handover handover, const auto& /*from*/) const {
      out.sinks.template take_late<kAt>(event, handover);
    }
    static void fail(const auto& /*from*/) noexcept {}

    Out& out;
  };

  template <std::size_t kAt, bool kStopping, class Out>
  struct ToRing {
    WEIR_INLINE void row(const auto& row, Handover handover, const auto& from) const {
      send(StagedKind::row, row, handover, from);
    }
    void late(const auto& event, Handover handover, const auto& from) const {
      send(StagedKind::late, event, handover, from);
    }
    void fail(const auto& from) const noexcept { follow(from); }

    WEIR_INLINE void send(StagedKind kind, const auto& item, Handover handover, const auto& from) const {
      Row staged{kind, kAt, handover, &from.counts(), from.counts().settled.get() + from.settled()};
      store(staged.bytes.data(), item);
      follow(from);
      out.row(staged);
    }
    WEIR_INLINE void follow(const auto& from) const noexcept {
      const Stamp order = from.order();
      if (kStopping) {
        out.at(order);
      } else if (from.by_timer()) {
        out.at_timer({order.time, StagedOrder::of_timer(kAt, order.arrival)});
      } else {
        out.at({order.time, StagedOrder::of_event(order.arrival, kAt, Stage<kAt>::clock_moves_last())});
      }
    }

    Out& out;
  };

  template <std::size_t kAt, bool kStopping = false, class Out>
  WEIR_INLINE static auto onward(Out& out) noexcept {
    if constexpr (kHasSinks<Out&>) {
      return ToLaterStages<kAt, Out>{out};
    } else {
      return ToRing<kAt, kStopping, Out>{out};
    }
  }

  template <StagedKind kKind>
  static void tell(Time clock, auto& out) {
    const Row news{kKind, 0, {clock}};
    if constexpr (kHasSinks<decltype(out)>) {
      out.sinks.row(news);
    } else {
      out.row(news);
    }
  }

  WEIR_INLINE void each(auto use) {
    for_each_index<kCount>([&](auto at) WEIR_INLINE_LAMBDA { use(at, std::get<at>(stages_)); });
  }

  /// Calls `use(at, stage, event, time)` with the event, and its time, as each of them sees it.
  WEIR_INLINE void for_takers(const Input& input, BranchSet takers, Time time, auto use) {
    each([&](auto at, auto& stage) WEIR_INLINE_LAMBDA {
      if ((takers >> at & 1U) == 0) return;
      as_own_event<typename Stage<at>::Input>(input, [&](const auto& event) WEIR_INLINE_LAMBDA {
        constexpr bool kOwnTime = kCount > 1 && Stage<at>::timing() == Timing::field;
        use(at, stage, event, kOwnTime ? job_.template stage<at>().time_of(event) : time);
      });
    });
  }

  template <bool kBeforeClock>
  WEIR_INLINE void take_in(const Input& input, BranchSet takers, Time time, Stamp stamp, auto& out) {
    advance(stamp.time, out);
    for_takers(input, takers, time,
               [&](auto at, auto& stage, const auto& event, Time own) WEIR_INLINE_LAMBDA {
                 if constexpr (Stage<at>::clock_moves_last() == kBeforeClock) {
                   if constexpr (kCount > 1 && Stage<at>::timing() == Timing::field) own = within_time(own);
                   if (!stage.event(event, stamp, {own, own == kDawn ? 0 : own}, onward<at>(out))) return;
                   next_due_ = std::min(next_due_, stage.next_due());
                   if constexpr (kHasSinks<decltype(out)>)
                     next_due_ = std::min(next_due_, out.sinks.next_due());
                 }
               });
  }

  Time first_due() noexcept {
    return std::apply([](const auto&... stage) { return std::min({stage.next_due()...}); }, stages_);
  }
  void find_next_due([[maybe_unused]] auto& out) noexcept {
    next_due_ = first_due();
    if constexpr (kHasSinks<decltype(out)>) next_due_ = std::min(next_due_, out.sinks.next_due());
  }

  [[gnu::noinline]] void fire_timers(Time clock, auto& out) {
    for (Time due = first_due(); due <= clock; due = first_due()) {
      if constexpr (kHasSinks<decltype(out)>) out.sinks.advance(clock_for_next(due, true));
      each([&](auto at, auto& stage) { stage.advance(due, onward<at>(out)); });
    }
    if constexpr (kHasSinks<decltype(out)>) out.sinks.advance(clock);
    find_next_due(out);
  }

  const Job& job_;
  Time next_due_ = kNever;  // It may be early.
  std::tuple<RunningStage<Stages, true>...> stages_;
};

}  // namespace weir::detail
