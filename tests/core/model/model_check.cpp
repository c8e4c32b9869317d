// core_model_check [SCHEDULES [FILE LINE]]
//
// Runs the real ring, doorbell, gate, feeder, workers and merge under Relacy. Besides a failed
// assertion it reports any data race, deadlock, endless wait or leak. FILE and LINE name
// an order to weaken, for weaken_orders.py.
#include <array>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "weir/queue/doorbell.hpp"
#include "weir/queue/gate.hpp"
#include "weir/queue/spsc_ring.hpp"

#include "core/model/echo_job.hpp"

namespace weir::test {
namespace {

using Ids = std::vector<int>;

struct RingKeepsOrderOverLapsAndBatches : rl::test_suite<RingKeepsOrderOverLapsAndBatches, 2> {
  static constexpr int kItems = 6;

  void thread(unsigned index) { index == 0 ? produce() : consume(); }

  void produce() {
    for (int item = 1; item <= kItems; ++item) {
      while (ring.claim() == nullptr) {
        ring.publish();
        RelacySync::yield();
      }
      ring.claim()->set(item);
      ring.commit();
      if (item == kItems || rl::rand(2) == 0) ring.publish();
    }
  }

  void consume() {
    for (int item = 1; item <= kItems; ++item) {
      while (ring.front() == nullptr) {
        ring.free_popped();
        RelacySync::yield();
      }
      RL_ASSERT(ring.front()->get() == item);
      ring.pop();
      if (rl::rand(2) == 0) ring.free_popped();
    }
    RL_ASSERT(ring.front() == nullptr);
  }

  detail::SpscRing<Watched<int>, RelacySync> ring{2};
};

struct NoWakeUpIsLost : rl::test_suite<NoWakeUpIsLost, 2> {
  void before() { work.store(0, std::memory_order::relaxed); }

  void thread(unsigned index) {
    for (int round = 1; round <= 3; ++round) {
      if (index == 0) {
        bell.wait_until(Wait::sleep, [&] { return work.load(std::memory_order::relaxed) >= round; });
      } else {
        work.store(round, std::memory_order::relaxed);
        RelacySync::full_fence();
        if (bell.is_asleep()) bell.wake();
      }
    }
  }

  detail::Doorbell<RelacySync> bell;
  RelacySync::Atomic<int> work;
};

struct APushIsWhollyBeforeTheCloseOrRefused : rl::test_suite<APushIsWhollyBeforeTheCloseOrRefused, 2> {
  void thread(unsigned index) {
    if (index == 0) {
      gate.close();
      seen = pushed.get();
      RL_ASSERT(!gate.enter());
      return;
    }
    for (int i = 0; i < 3 && gate.enter(); ++i) {
      pushed.set(pushed.get() + 1);
      gate.leave();
    }
  }
  void after() const { RL_ASSERT(seen == pushed.get()); }

  detail::Gate<RelacySync> gate;
  Watched<int> pushed;
  int seen = 0;
};

struct APushIsSeenOrWakesTheOwner : rl::test_suite<APushIsSeenOrWakesTheOwner, 2> {
  static constexpr int kPushes = 2;

  void before() { pushed.store(0, std::memory_order::relaxed); }

  void thread(unsigned index) {
    if (index == 0) {
      gate.watch();
      bell.wait_until(Wait::sleep, [&] { return pushed.load(std::memory_order::relaxed) == kPushes; });
      return;
    }
    for (int push = 1; push <= kPushes; ++push) {
      RL_ASSERT(gate.enter());
      pushed.store(push, std::memory_order::relaxed);
      if (gate.leave()) bell.ring();
    }
  }

  detail::Gate<RelacySync> gate;
  detail::Doorbell<RelacySync> bell;
  RelacySync::Atomic<int> pushed;
};

using Feed = detail::ThreadedFeed<EchoJob, EchoSinks, true, RelacySync>;

void barrier_releases_every_event_in_order(Feed& feed, const Ids& ids) {
  RL_ASSERT(feed.report().workers.back().keys == 1);
  for (const int id : {1, 2, 3, 4, 6}) feed.push({0, id});
  feed.stop(Incomplete::emit);
  RL_ASSERT((ids == Ids{1, 2, 3, 4, 6, -1, -2, -3, -4, -6}));
  RL_ASSERT(feed.report().discarded == 0);
}

void timers_never_overtake_events(Feed& feed, const Ids& ids) {
  feed.push({0, 1});
  feed.push({1, 2});
  feed.push({9, 3});
  feed.push({12, 4});
  feed.advance_to(20);
  feed.push({20, 6});
  feed.stop(Incomplete::discard);
  RL_ASSERT((ids == Ids{1, 2, 3, -1, -2, 4, -3, 6}));
  RL_ASSERT(feed.report().discarded == 2);
}

// The worker is watching the clock just as it passes both an event and a timer.
void the_clock_never_overtakes_an_event(Feed& feed, const Ids& ids) {
  feed.push({0, 1});
  feed.drain();
  feed.push_many(std::array<EchoJob::Event, 2>{{{9, 3}, {10, 2}}});
  feed.drain();
  RL_ASSERT((ids == Ids{1, 3, -1, 2}));
}

void the_clock_alone_wakes_a_worker(Feed& feed, const Ids& ids) {
  feed.push({0, 1});
  feed.push({5, 2});
  feed.advance_to(10);
  for (; ids.size() < 3; RelacySync::yield()) feed.poll();
  feed.advance_to(15);
  feed.drain();
  RL_ASSERT((ids == Ids{1, 2, -1, -2}));
}

/// As `poll(timeout)` does.
void sleep_until(Feed& feed, detail::Doorbell<RelacySync>& bell, const auto& done) {
  for (feed.poll(); !done(); feed.poll()) {
    if (feed.ring_on_work(bell)) {
      bell.sleep_for([&] { return feed.next_work() == detail::kDawn ? 0 : 1; });
    } else {
      RelacySync::yield();
    }
  }
}

void rows_and_failures_wake_the_feeder(Feed& feed, const Ids& ids) {
  detail::Doorbell<RelacySync> bell;
  for (const int id : {1, 2}) feed.push({0, id});
  sleep_until(feed, bell, [&] { return ids.size() == 2; });
  for (const int id : {3, 5}) feed.push({0, id});
  feed.advance_to(10);  // More rows than the ring holds.
  sleep_until(feed, bell, [&] { return ids.size() == 8; });
  RL_ASSERT((ids == Ids{1, 2, 3, 5, -1, -2, -3, -5}));
  feed.push({10, EchoJob::kPoison});
  sleep_until(feed, bell, [&] { return !feed.is_open(); });
  detail::stop_quietly(feed);
}

void a_snapshot_sees_workers_at_rest(Feed& feed, const Ids& ids) {
  feed.push({0, 1});
  feed.push({5, 3});
  feed.push({10, 2});
  feed.snapshot();
  feed.advance_to(15);
  feed.snapshot();
  RL_ASSERT((ids == Ids{1, 3, -1, 2, 0, 0, -3, 0}));
}

// The feeder reads the workers' state to save it, and writes it to load it.
void a_checkpoint_passes_through_the_feeder(Feed& feed, const Ids& ids) {
  static detail::Saver saved_echo;  // By the first schedule, for all the others.
  if (saved_echo.size() == 0) {
    feed.push({0, 1});
    feed.push({5, 2});
    feed.save(saved_echo);
  } else {
    detail::Loader loader(saved_echo.bytes());
    feed.load(loader);
  }
  const std::size_t before = ids.size();
  feed.advance_to(10);
  feed.push({11, 4});
  detail::Saver again;
  feed.save(again);
  feed.stop(Incomplete::emit);
  RL_ASSERT((Ids(ids.begin() + before, ids.end()) == Ids{-1, 4, -2, -4}));
}

void a_failure_keeps_its_place_among_the_rows(Feed& feed, const Ids& ids) {
  for (const int id : {1, 2, EchoJob::kPoison, 4, 5, 7, 9}) feed.push({0, id});
  int thrown = 0;
  try {
    feed.stop(Incomplete::emit);
  } catch (int error) {
    thrown = error;
  }
  RL_ASSERT(thrown == EchoJob::kPoison);
  RL_ASSERT((ids == Ids{1, 2}));
  RL_ASSERT(feed.report().discarded == feed.report().accepted);
}

// Relacy's fence orders more than the standard's, which can hide a weak order. Spinning has no fence.
struct OnAnEngine : rl::test_suite<OnAnEngine, 1> {
  static constexpr rl::thread_id_t dynamic_thread_count = RelacySync::kMostThreads - 1;
  static inline void (*scenario)(Feed&, const Ids&) = nullptr;

  static void thread(unsigned /*index*/) {
    Ids ids;
    Feed feed({}, {&ids},
              {.workers = 2, .wait = rl::rand(2) == 0 ? Wait::spin : Wait::sleep, .ring_size = 2});
    scenario(feed, ids);
  }
};

template <class Suite>
void check(const char* name, rl::iteration_t schedules) {
  rl::ostringstream history;
  rl::test_params params;
  params.iteration_count = schedules;
  params.execution_depth_limit = 20'000;
  params.output_stream = params.progress_stream = &history;
  if (rl::simulate<Suite>(params)) return;
  std::cerr << history.str() << "FAILED: " << name << ": " << rl::test_result_str(params.test_result)
            << ", in schedule " << params.stop_iteration << '\n';
  std::_Exit(EXIT_FAILURE);  // Relacy abandons a failed run's objects.
}

void check_all(rl::iteration_t schedules) {
  check<RingKeepsOrderOverLapsAndBatches>("ring", schedules);
  check<NoWakeUpIsLost>("doorbell", schedules);
  check<APushIsWhollyBeforeTheCloseOrRefused>("gate", schedules);
  check<APushIsSeenOrWakesTheOwner>("watched gate", schedules);
  for (const auto& [name, scenario] : {std::pair{"barrier", &barrier_releases_every_event_in_order},
                                       {"timers", &timers_never_overtake_events},
                                       {"clock", &the_clock_never_overtakes_an_event},
                                       {"wake-up", &the_clock_alone_wakes_a_worker},
                                       {"sleeping feeder", &rows_and_failures_wake_the_feeder},
                                       {"snapshot", &a_snapshot_sees_workers_at_rest},
                                       {"checkpoint", &a_checkpoint_passes_through_the_feeder},
                                       {"failure", &a_failure_keeps_its_place_among_the_rows}}) {
    OnAnEngine::scenario = scenario;
    check<OnAnEngine>(name, schedules);
  }
}

}  // namespace
}  // namespace weir::test

int main(int argc, char** argv) {
  if (argc > 3) {
    weir::test::WeakenedLine::file = argv[2];
    weir::test::WeakenedLine::line = static_cast<unsigned>(std::stoul(argv[3]));
  }
  weir::test::check_all(argc > 1 ? std::stoull(argv[1]) : 20'000);
}
