#include "core/simulation/subjects.hpp"

#include <array>

#include "core/simulation/fibers.hpp"
#include "weir/weir.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

void throw_if(bool due, Host& host) {
  if (!due) return;
  host.threw = true;
  throw Injected{};
}

struct Sink {
  void take(const Line& line) const {
    FiberSync::step();
    throw_if(host->lines.size() == host->sink_throws_at, *host);
    host->lines.push_back(line);
  }

  template <class Row>
  void operator()(const Row& row) const {
    Line line{Line::Kind::row, 0, std::get<0>(row.values), row.time, 0, row.partial};
    if constexpr (std::is_integral_v<decltype(row.key)>) line.key = row.key;
    if constexpr (requires { row.end; }) line.end = row.end;
    take(line);
  }
  void operator()(const Event& event) const { take({kind, event.key, event.bit, event.time}); }

  Host* host;
  Line::Kind kind = Line::Kind::row;
};

auto unkeyed(Host& host) {
  return pipeline<Event>()
      .time_by(&Event::time)
      .filter([&host](const Event& event) {
        throw_if(event.bit == host.filter_throws_on, host);
        return event.wanted;
      })
      .aggregate(sum([&host](const Event& event) {
        throw_if(event.bit == host.getter_throws_on, host);
        return event.bit;
      }))
      .on_late(Sink{&host, Line::Kind::late})
      .sink(Sink{&host});
}

auto keyed(Host& host) { return unkeyed(host).key_by(&Event::key); }

template <bool kOrdered = true>
std::unique_ptr<detail::Feed<Event>> start(const auto& builder, const Options& options) {
  auto job = detail::BuilderAccess::job(builder);
  auto sinks = detail::BuilderAccess::sinks(builder);
  using Job = decltype(job);
  using Sinks = decltype(sinks);
  if (options.workers == 0) return std::make_unique<detail::InlineFeed<Job, Sinks>>(job, sinks, options);
  return std::make_unique<detail::ThreadedFeed<Job, Sinks, kOrdered, FiberSync>>(job, sinks, options);
}

constexpr std::array kSubjects{
    Subject{"length_batch",
            [](Host& h, const Options& o) { return start(keyed(h).window(length_batch(3)), o); }},
    Subject{"time_window",
            [](Host& h, const Options& o) { return start(keyed(h).window(time_window(7ns)), o); }},
    // Here the newest event ranks first, and none is due on arrival, so each is in a row.
    Subject{"rank",
            [](Host& h, const Options& o) {
              const auto phase = [](const Event& event) { return event.time % 4; };
              return start(keyed(h).window(rank(phase, 3, desc(&Event::bit))), o);
            }},
    Subject{"timetolive",
            [](Host& h, const Options& o) {
              return start(keyed(h).window(timetolive([](const Event& event) { return event.time + 40; })),
                           o);
            }},
    Subject{"tumble", [](Host& h, const Options& o) { return start(keyed(h).window(tumble(5ns)), o); }},
    Subject{"cumulate",
            [](Host& h, const Options& o) {
              return start(keyed(h).lateness(4ns).window(cumulate(3ns, 9ns).on_update_only()), o);
            }},
    Subject{"hop",
            [](Host& h, const Options& o) { return start(keyed(h).lateness(2ns).window(hop(3ns, 9ns)), o); }},
    Subject{"session",
            [](Host& h, const Options& o) { return start(keyed(h).lateness(3ns).window(session(4ns)), o); }},
    Subject{
        "eager time_batch with no key",
        [](Host& h, const Options& o) { return start(unkeyed(h).window(time_batch(9ns).start_eager()), o); }},
    Subject{.name = "time_length_batch on the linked store",
            .start =
                [](Host& h, const Options& o) {
                  return start(
                      keyed(h).window(time_length_batch(8ns, 3)).on_snapshot(Sink{&h, Line::Kind::held}), o);
                },
            .snapshots = true},
    Subject{.name = "tumble with sinks on the workers",
            .start = [](Host& h, const Options& o) { return start<false>(keyed(h).window(tumble(5ns)), o); },
            .ordered = false},
};

}  // namespace

std::span<const Subject> subjects() { return kSubjects; }

}  // namespace weir::test
