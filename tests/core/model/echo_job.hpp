// The least pipeline that has every kind of row. An event gives a row at once and another when its
// timer fires; the stop releases those whose timers have not. All that crosses threads is Watched.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "weir/runtime/threaded_feed.hpp"

#include "core/model/relacy_sync.hpp"

namespace weir::test {

using detail::Stamp;
using detail::Time;

struct EchoJob : detail::NoCargo {
  static constexpr Time kDelay = 10;

  struct Event {
    static constexpr bool kIsHandle = true;

    Time time;
    int id;  ///< Above 0. Its parity picks one of two workers. kPoison makes the operator throw.
  };
  static constexpr int kPoison = 99;

  struct Row {
    int id;  ///< The event's, negated in its second row.
    bool partial = false;
  };

  class Operator {
   public:
    static void begin(Time /*start*/, auto& /*out*/) {}

    void event(const Event& event, Time /*time*/, Stamp stamp, auto& out) {
      advance(stamp.time, out);
      out.at(stamp);
      if (event.id == kPoison) throw int{kPoison};
      out.row({event.id});
      timers_.at(armed_) = {{stamp.time + kDelay, stamp.arrival}, event.id};
      ++armed_;
    }

    void advance(Time clock, auto& out) {
      while (next_due() <= clock) fire(false, out);
    }
    void flush(Time /*clock*/, auto& out) {
      while (next_due() != detail::kNever) fire(true, out);
    }

    void save(detail::Saver& saver) const {
      for (std::size_t i = fired_.get(); i < armed_; ++i) saver.put(timers_[i].due, timers_[i].id);
    }
    void load(const detail::Resuming& from) {
      fired_.set(0);
      for (detail::Loader& part : from.parts) {
        while (!part.is_done()) {
          Timer timer;
          part.read(timer.due, timer.id);
          if (from.share.has(hash({0, timer.id}))) timers_.at(armed_++) = timer;
        }
      }
    }

    void collect(std::vector<detail::HeldEvent>& held) const {
      for (std::size_t i = fired_.get(); i < armed_; ++i) held.push_back({timers_[i].due.arrival, nullptr});
    }
    [[nodiscard]] Time next_due() const {
      return fired_.get() == armed_ ? detail::kNever : timers_[fired_.get()].due.time;
    }
    [[nodiscard]] std::uint64_t keys() const { return keys_.get(); }

   private:
    struct Timer {
      Stamp due;
      int id = 0;
    };

    void fire(bool partial, auto& out) {
      const Timer timer = timers_[fired_.get()];
      fired_.set(fired_.get() + 1);
      out.at(timer.due);
      out.row({-timer.id, partial});
      out.settle(1);
    }

    std::array<Timer, 8> timers_{};
    std::size_t armed_ = 0;
    Watched<std::size_t> fired_;
    Watched<std::uint64_t> keys_ = 1;  // Written only by the worker's construction of this.
  };

  static Operator make_operator(detail::Arena& /*arena*/, const detail::Capacity& /*capacity*/) { return {}; }
  static std::string name() { return "echo"; }
  static std::string description() { return name(); }
  static detail::Timing timing() { return detail::Timing::field; }
  static Time time_of(const Event& event) { return event.time; }
  static bool passes(const Event& /*event*/) { return true; }
  static bool starts_early() { return false; }
  static bool clock_moves_last() { return false; }

  static std::uint64_t hash(const Event& event) {
    std::uint64_t hash = 0;
    while (detail::worker_of(hash, 2) != static_cast<std::size_t>(event.id % 2)) ++hash;
    return hash;
  }

  using EventParcel = Watched<int>;
  static void pack_event(EventParcel& parcel, const Event& event, Time /*time*/, void* /*cargo*/) {
    parcel.set(event.id);
  }
  static Event unpack_event(const EventParcel& parcel) { return {0, parcel.get()}; }
  static Time unpack_time(const EventParcel& /*parcel*/) { return 0; }

  struct RowParcel {
    Watched<int> id;
    bool partial = false;
  };
  static void pack_row(RowParcel& parcel, const Row& row, void* /*cargo*/) {
    parcel.id.set(row.id);
    parcel.partial = row.partial;
  }
  static Row unpack_row(const RowParcel& parcel) { return {parcel.id.get(), parcel.partial}; }
  static void pack_late(RowParcel& parcel, const Event& event, void* /*cargo*/) { parcel.id.set(event.id); }
  static Event unpack_late(const RowParcel& parcel) { return unpack_event(parcel.id); }
};

/// Writes down the id of each row, and a 0 for each held event.
struct EchoSinks {
  void row(const EchoJob::Row& row) const { ids->push_back(row.id); }
  static void late(const EchoJob::Event& /*event*/, Time /*clock*/) {}
  static bool shows_held() { return true; }
  void held(const detail::Byte* /*event*/, Time /*clock*/) const { ids->push_back(0); }

  std::vector<int>* ids;
};

}  // namespace weir::test
