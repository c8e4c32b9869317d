// core_simulation [FIRST_SEED [COUNT]]
//
// Each seed picks a pipeline, a stream, the calls that feed it, a fault and a schedule. The real
// feeder, workers and merge run it with rings of 2, and then an inline engine runs the same calls.
#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "core/simulation/failing_memory.hpp"
#include "core/simulation/fibers.hpp"
#include "core/simulation/seeds.hpp"
#include "core/simulation/subjects.hpp"

namespace weir::test {
namespace {

using Feed = detail::Feed<Event>;

constexpr unsigned kMostEvents = 40;
constexpr std::size_t kMostLines = 1024;

enum class Fault : std::uint8_t { none, sink, getter, filter, allocation };
constexpr std::array kFaultNames{"no fault", "sink", "getter", "filter", "allocation"};

/// A call that took effect, for the inline engine to repeat.
struct Call {
  enum class Kind : std::uint8_t { push, advance, drain, snapshot };

  Kind kind;
  Event event{};
  std::size_t lines_after = 0;
};

/// True if it rethrew a fault.
bool stop(Feed& feed, Incomplete incomplete) {
  try {
    feed.stop(incomplete);
    return false;
  } catch (const Injected&) {
    return true;
  } catch (const std::bad_alloc&) {
    return true;
  }
}

class Trial {
 public:
  explicit Trial(std::uint64_t seed) : dice_(seed) {
    FiberSync::reseed(seed);
    make_events();
    if (fault_ == Fault::sink) host_.sink_throws_at = dice_.roll(kMostEvents / 2);
    if (fault_ == Fault::getter) host_.getter_throws_on = std::uint64_t{1} << dice_.roll(kMostEvents / 2);
    if (fault_ == Fault::filter) host_.filter_throws_on = std::uint64_t{1} << dice_.roll(kMostEvents / 2);
    // So that only the engine allocates.
    host_.lines.reserve(kMostLines);
    calls_.reserve(kMostLines);
  }

  /// Returns the fault that came to pass.
  Fault run() {
    const bool fails_from_start = fault_ == Fault::allocation && dice_.one_in(4);
    if (fails_from_start) fail_allocation_after(dice_.roll(24));
    std::unique_ptr<Feed> feed;
    try {
      feed = subject_.start(host_, options_);
    } catch (const std::bad_alloc&) {
      require(stop_failing_allocation(), "start throws only for a reason");
      return fault_;
    }
    if (fault_ == Fault::allocation && !fails_from_start) fail_allocation_after(dice_.roll(8));

    for (std::span<const Event> rest = events_; !rest.empty();) rest = rest.subspan(call(*feed, rest));
    failed_ = stop(*feed, incomplete_);
    require(failed_ == (stop_failing_allocation() || host_.threw), "stop rethrows every fault, and no other");
    require(failed_ || !refused_, "only a fault closes the engine");
    require(feed->push(Event{}) == Push::closed, "a stopped engine is closed");
    require(stop(*feed, Incomplete::emit) == failed_, "a second stop does as the first");

    check_report(feed->report());
    check_against_inline();
    return failed_ ? fault_ : Fault::none;
  }

  [[nodiscard]] std::string describe() const {
    return std::string(subject_.name) + ", " + std::to_string(options_.workers) + " workers, " +
           kFaultNames[static_cast<std::size_t>(fault_)];
  }

 private:
  void make_events() {
    const unsigned keys = 1 + dice_.roll(8);
    std::int64_t time = -10;
    events_.resize(dice_.roll(kMostEvents + 1));
    for (std::size_t i = 0; i < events_.size(); ++i) {
      time += dice_.roll(dice_.one_in(10) ? 25 : 3);
      const std::int64_t delay = dice_.one_in(5) ? dice_.roll(14) : 0;
      events_[i] = {time - delay, dice_.roll(keys), !dice_.one_in(8), std::uint64_t{1} << i};
    }
  }

  /// Makes one call. Returns how many of the events it is done with.
  std::size_t call(Feed& feed, std::span<const Event> events) {
    switch (dice_.roll(12)) {
      case 0:
        if (feed.is_open()) {
          const Event heartbeat{events.front().time + dice_.roll(6), 0, false, 0};
          feed.advance_to(heartbeat.time);
          calls_.push_back({Call::Kind::advance, heartbeat});
        }
        return 0;
      case 1: feed.poll(); return 0;
      case 2:
        if (feed.is_open()) {
          const bool snapshot = subject_.snapshots && dice_.one_in(2);
          snapshot ? feed.snapshot() : feed.drain();
          calls_.push_back({snapshot ? Call::Kind::snapshot : Call::Kind::drain, {}, host_.lines.size()});
        }
        return 0;
      case 3:
      case 4: {
        const auto some = events.first(std::min<std::size_t>(events.size(), dice_.roll(9)));
        return offered(some, feed.push_many(some));
      }
      case 5:
      case 6: {
        // A refused event is dropped, so that any trace of it shows.
        const Push result = feed.try_push(events.front());
        return result == Push::full ? 1 : offered(events.first(1), result == Push::accepted ? 1 : 0);
      }
      default: return offered(events.first(1), feed.push(events.front()) == Push::accepted ? 1 : 0);
    }
  }

  std::size_t offered(std::span<const Event> events, std::size_t accepted) {
    require(!refused_ || accepted == 0, "a closed engine stays closed");
    refused_ |= accepted < events.size();
    for (const Event& event : events.first(accepted)) calls_.push_back({Call::Kind::push, event});
    return events.size();
  }

  void check_report(const Report& report) const {
    std::uint64_t accepted = 0;
    std::uint64_t filtered = 0;
    for (const Call& call : calls_) {
      if (call.kind != Call::Kind::push) continue;
      accepted |= call.event.bit;
      if (!call.event.wanted) filtered |= call.event.bit;
    }
    std::uint64_t released = 0;
    std::uint64_t late = 0;
    std::uint64_t rows = 0;
    std::uint64_t partial_rows = 0;
    for (const Line& line : host_.lines) {
      if (line.kind == Line::Kind::late) late |= line.events;
      if (line.kind != Line::Kind::row) continue;
      released |= line.events;
      ++rows;
      partial_rows += line.partial ? 1 : 0;
    }
    const auto count = [](std::uint64_t events) { return static_cast<std::uint64_t>(std::popcount(events)); };
    const std::uint64_t discarded = accepted & ~(filtered | late | released);
    require(count(filtered) + count(late) + count(released) + count(discarded) == count(accepted),
            "each accepted event has one fate");
    require(discarded == 0 || failed_ || incomplete_ == Incomplete::discard, "emit releases every event");
    require(report.accepted == count(accepted), "the report counts the accepted");
    require(report.filtered == count(filtered), "the report counts the filtered");
    require(report.late == count(late), "the report counts the late");
    require(report.discarded == count(discarded), "the report counts the discarded");
    require(report.rows == rows && report.partial_rows == partial_rows, "the report counts the rows");
  }

  void check_against_inline() {
    // Where an allocation fails depends on the partitions, and where a worker's own sink does, on timing.
    const bool repeatable = !failed_ || (subject_.ordered && fault_ != Fault::allocation);
    Host reference;
    if (repeatable) {
      reference.getter_throws_on = host_.getter_throws_on;
      reference.sink_throws_at = host_.sink_throws_at;
    }
    const auto feed = subject_.start(reference, {.reserve_keys = 0, .reserve_events = 0});
    for (const Call& call : calls_) {
      if (call.kind == Call::Kind::push) {
        feed->push(call.event);
      } else if (call.kind == Call::Kind::advance) {
        feed->advance_to(call.event.time);
      } else {
        if (call.kind == Call::Kind::snapshot) feed->snapshot();
        require(failed_ || call.lines_after == reference.lines.size(),
                "drain delivers every row that is due");
      }
    }
    stop(*feed, failed_ && fault_ == Fault::filter ? Incomplete::discard : incomplete_);

    const auto compare = [&](const std::vector<Line>& got, const std::vector<Line>& wanted) {
      require(std::ranges::mismatch(got, wanted).in1 == got.end(), "the rows are the inline engine's");
      require(!repeatable || got.size() == wanted.size(), "no row is missing");
    };
    if (subject_.ordered) return compare(host_.lines, reference.lines);
    for (const Event& event : events_) compare(lines_of(host_, event.key), lines_of(reference, event.key));
  }

  static std::vector<Line> lines_of(const Host& host, std::uint32_t key) {
    std::vector<Line> lines = host.lines;
    std::erase_if(lines, [&](const Line& line) { return line.key != key; });
    return lines;
  }

  Dice dice_;
  const Subject& subject_ = subjects()[dice_.roll(static_cast<unsigned>(subjects().size()))];
  const Fault fault_ = dice_.one_in(2) ? Fault::none : static_cast<Fault>(1 + dice_.roll(4));
  const Incomplete incomplete_ = dice_.one_in(4) ? Incomplete::discard : Incomplete::emit;
  const Options options_{.workers = 1 + static_cast<int>(dice_.roll(FiberSync::kMostThreads)),
                         .wait = dice_.one_in(2) ? Wait::spin : Wait::sleep,
                         .ring_size = dice_.one_in(8) ? 16U : 2U,
                         .reserve_keys = dice_.roll(3),
                         .reserve_events = dice_.roll(3)};
  std::vector<Event> events_;
  Host host_;
  std::vector<Call> calls_;
  bool refused_ = false;
  bool failed_ = false;
};

}  // namespace
}  // namespace weir::test

int main(int argc, char** argv) {
  using namespace weir::test;
  return simulate<Trial>({argv + 1, argv + argc}, 30'000, kFaultNames);
}
