#include "weir/runtime/intake.hpp"

#include <algorithm>

// A host may run ThreadSanitizer on a library that was built without it, and whose atomics it cannot see.
#pragma GCC visibility push(default)
extern "C" [[gnu::weak]] void __tsan_acquire(void* place);
extern "C" [[gnu::weak]] void __tsan_release(void* place);
#pragma GCC visibility pop

namespace weir::detail {

Intake::Intake(const Options& options)
    : owner_(std::make_shared<Owner>(options.wait)),
      producers_(static_cast<std::size_t>(options.producers)),
      capacity_(options.producer_capacity) {}

void Intake::adopt(std::shared_ptr<ProducerSource> source) {
  owned_ = std::move(source);
  if (watched_) owned_->watch();
  if (__tsan_release != nullptr) __tsan_release(owned_.get());
  source_.store(owned_.get(), std::memory_order::release);  // To the acquire in source().
}

ProducerSource* Intake::source() const noexcept {
  ProducerSource* found = source_.load(std::memory_order::acquire);  // Pairs with the release in adopt().
  if (found != nullptr && __tsan_acquire != nullptr) __tsan_acquire(found);
  return found;
}

bool Intake::poll(AnyFeed& feed, Ration ration) {
  if (!feed.is_open()) {
    close();
    ration = kEverything;
  }
  note_owner();
  const std::uint64_t before = feed.delivered();
  const bool is_bounded = ration.most != kUnbounded;
  if (is_bounded) feed.allow_rows(ration.most);
  Poured poured;
  if (ProducerSource* producers = source(); producers == nullptr) {
    feed.poll();
  } else {
    // The clock must not pass events that are pushed during this call, or that it leaves for the next.
    const Time now = feed.timing() == Timing::system ? system_time() : kDawn;
    poured = pour(*producers, feed, ration);
    feed.hold_system_clock(std::min(now, poured.earliest_left));
    feed.poll();
    feed.hold_system_clock(kDawn);
  }
  if (is_bounded) feed.allow_rows(kUnbounded);
  return poured.found_any || feed.delivered() != before;
}

bool Intake::poll(AnyFeed& feed, Ration ration, Time timeout) {
  const Time deadline = plus(steady_time(), timeout);
  while (!poll(feed, ration)) {
    if (!feed.is_open()) {
      feed.poll();  // A worker may only just have failed, and `on_error` is to hear of it.
      return false;
    }
    if (!await_work(feed, deadline)) return false;
  }
  return true;
}

void Intake::finish(AnyFeed& feed) {
  static_cast<void>(feed.is_open());  // A sink gets its error before anything has closed.
  close();
  if (ProducerSource* producers = source()) pour(*producers, feed, kEverything);
  feed.hold_system_clock(kDawn);
}

Poured Intake::pour(ProducerSource& source, AnyFeed& feed, Ration ration) {
  const Poured poured = source.pour_into(feed, ration);
  lost_.add(poured.refused);
  if (!feed.is_open()) close();
  return poured;
}

/// False if the deadline came first.
bool Intake::await_work(AnyFeed& feed, Time deadline) {
  for (Patience<RealSync> patience(owner_->wait);;) {
    const Time now = steady_time();
    if (now >= deadline) return false;
    if (time_to_work(feed) <= 0) return true;
    if (patience.linger()) continue;
    watch_producers();
    if (feed.ring_on_work(owner_->bell)) {
      owner_->bell.sleep_for([&] { return std::min(deadline - now, time_to_work(feed)); });
    } else {
      RealSync::nap();
    }
  }
}

Time Intake::time_to_work(AnyFeed& feed) const noexcept {
  if (const ProducerSource* producers = source(); producers != nullptr && producers->has_events()) return 0;
  const Time due = feed.next_work();
  if (due == kDawn) return 0;
  return due == kNever || feed.timing() != Timing::system ? kNever : plus(due, -system_time());
}

void Intake::watch_producers() {
  if (watched_) return;  // The owner is its only writer.
  const std::lock_guard lock(making_);
  watched_ = true;
  if (owned_) owned_->watch();
}

void Intake::close() {
  if (closed_) return;  // The owner is its only writer.
  const std::lock_guard lock(making_);
  closed_ = true;
  if (owned_) owned_->close();
}

}  // namespace weir::detail
