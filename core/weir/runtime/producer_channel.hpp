// One producer's events on their way to the owner. Bounded, and allocation-free once made.
#pragma once

#include <algorithm>
#include <array>
#include <new>
#include <vector>

#include "weir/base/bytes.hpp"
#include "weir/queue/gate.hpp"
#include "weir/queue/moodycamel.hpp"
#include "weir/queue/tsan.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

template <class Event>
class alignas(kApart) ProducerChannel {
  struct Bytes {
    std::array<Byte, sizeof(Time) + sizeof(Event)> bytes;
  };
  // The queue orders the reuse of a slot with fences, so a sanitizer must be told of that order.
  struct Slot : Bytes {
    Slot() noexcept : Bytes{} {}
    Slot(Time time, const Event& event) noexcept : Bytes{} {
      store(this->bytes.data(), time);
      store(this->bytes.data() + sizeof(Time), event);
    }
    Slot(const Slot& other) noexcept {
      tsan_acquire(this);  // Pairs with the release by the last Slot that was here.
      this->bytes = other.bytes;
    }
    Slot& operator=(const Slot&) = delete;
    ~Slot() { tsan_release(this); }
  };
  using Queue = moodycamel::ConcurrentQueue<Slot, TokenOnlyTraits>;

 public:
  struct Waiting {
    Waiting& operator=(const Slot& slot) noexcept {
      time = load<Time>(slot.bytes.data());
      event.assign(load<Event>(slot.bytes.data() + sizeof(Time)));
      return *this;
    }

    Time time = 0;  ///< Its place among the other producers' events. Under the system clock, its stamp.
    Uninitialized<Event> event;
  };

  // The queue's own limit is fixed at compile time. But a token keeps the blocks and the index that it has
  // once needed, so filling the queue here sets its size, and touches its memory.
  explicit ProducerChannel(std::size_t capacity)
      : queue_(slots_for(capacity)), token_(queue_), capacity_(capacity), waiting_(kTakenAtOnce) {
    bool fits = token_.valid();
    for (std::size_t i = 0; fits && i < slots_for(capacity); ++i) fits = queue_.enqueue(token_, Slot());
    if (!fits) throw std::bad_alloc();
    while (queue_.try_dequeue_bulk_from_producer(token_, waiting_.data(), kTakenAtOnce) != 0) {
    }
  }

  // ---- Producer thread only, inside the gate.

  [[nodiscard]] bool try_push(Time time, const Event& event) noexcept {
    return queue_.try_enqueue(token_, Slot(time, event));
  }

  // ---- Owner only.

  [[nodiscard]] bool has_events() const noexcept { return next_ != end_ || queue_.size_approx() != 0; }

  /// The round is of the events that are here now. False if there are none.
  bool begin_round() noexcept {
    owed_ = queue_.size_approx();
    was_full_ = owed_ + (end_ - next_) >= capacity_;
    return owed_ != 0 || next_ != end_;
  }
  /// As the round began. Its producer may then have more events of about the same time.
  [[nodiscard]] bool was_full() const noexcept { return was_full_; }

  /// Before `front`. If there is a `timer`, it gives the events their times.
  void fetch(const Feed<Event>* timer) noexcept {
    if (next_ != 0) std::copy(waiting_.data() + next_, waiting_.data() + end_, waiting_.data());
    end_ -= std::exchange(next_, 0);
    if (const std::size_t wanted = std::min(owed_, kTakenAtOnce - end_); wanted != 0) {
      const std::size_t count = queue_.try_dequeue_bulk_from_producer(token_, &waiting_[end_], wanted);
      WEIR_ASSERT(count == wanted);  // Nobody else takes any.
      owed_ -= count;
      end_ += count;
    }
    if (timer == nullptr) return;
    Time following = kDawn;
    for (std::size_t i = end_; i-- > 0;) {
      // A stamp that is wildly ahead of those behind it must not hold them back until they are late.
      const Time time = timer->peek_time(waiting_[i].event.value);
      if (!jumps_too_far(following, time, timer->max_jump)) following = time;
      waiting_[i].time = following;
    }
  }

  [[nodiscard]] const Waiting& front() const noexcept { return waiting_[next_]; }

  /// False if that was the last of the round.
  bool pop(const Feed<Event>* timer) noexcept {
    if (end_ - ++next_ <= kLookAhead && owed_ != 0) fetch(timer);
    return next_ != end_;
  }

  Gate<> gate;
  std::atomic<bool> taken{false};

 private:
  static constexpr std::size_t kTakenAtOnce = 128;
  static constexpr std::size_t kLookAhead = 16;

  // A block is used again only when all of it has been read, hence one more.
  static std::size_t slots_for(std::size_t capacity) noexcept {
    return round_up(capacity, TokenOnlyTraits::kBlock) + TokenOnlyTraits::kBlock;
  }

  Queue queue_;
  moodycamel::ProducerToken token_;
  std::size_t capacity_;

  alignas(kApart) std::vector<Waiting> waiting_;  // The queue cannot show an event without giving it up.
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  std::size_t owed_ = 0;  // Of this round, and still in the queue.
  bool was_full_ = false;
};

}  // namespace weir::detail
