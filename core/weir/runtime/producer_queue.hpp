// Where other threads leave events for the owner. Bounded, and allocation-free once made.
#pragma once

#include <array>
#include <bit>
#include <deque>
#include <stdexcept>
#include <string>
#include <thread>

#include "weir/base/bytes.hpp"
#include "weir/queue/gate.hpp"
#include "weir/queue/moodycamel.hpp"
#include "weir/queue/tsan.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

/// The owner's side. It is an interface so that only hosts that use producers compile the queue.
template <class Event>
class ProducerSource {
 public:
  ProducerSource() = default;
  ProducerSource(const ProducerSource&) = delete;
  ProducerSource& operator=(const ProducerSource&) = delete;
  virtual ~ProducerSource() = default;

  /// Feeds a bounded share of what each producer has left, which is all of it once they are quiet.
  /// Returns how many of those events the feed refused.
  virtual std::size_t pour_into(Feed<Event>& feed) = 0;
  virtual void close() noexcept = 0;
};

template <class Event>
class ProducerQueue final : public ProducerSource<Event> {
  static constexpr std::size_t kPerProducer = 4096;
  static constexpr std::size_t kTurn = 64;

  struct Bytes {
    std::array<Byte, sizeof(Event)> bytes;
  };
  // The queue orders the reuse of a slot with fences, so a sanitizer must be told of that order.
  struct Slot : Bytes {
    explicit Slot(const Event& event) noexcept : Bytes(std::bit_cast<Bytes>(event)) {}
    Slot(const Slot& other) noexcept {
      tsan_acquire(this);  // Pairs with the release by the last Slot that was here.
      this->bytes = other.bytes;
    }
    Slot& operator=(const Slot&) = delete;
    ~Slot() { tsan_release(this); }
  };
  using Queue = moodycamel::ConcurrentQueue<Slot, BoundedTraits<kPerProducer>>;

 public:
  struct alignas(kApart) Channel {
    explicit Channel(Queue& queue) : token(queue) {}

    moodycamel::ProducerToken token;
    Gate<> gate;
    std::atomic<bool> taken{false};
  };

  explicit ProducerQueue(std::size_t producers) : queue_(kPerProducer, producers, 0), batch_(kTurn) {
    while (channels_.size() < producers) {
      if (!channels_.emplace_back(queue_).token.valid()) throw std::bad_alloc();
    }
  }

  Channel& take_channel() {
    for (Channel& channel : channels_) {
      // Pairs with the release in give_back(): the last user is done with the token.
      if (!channel.taken.exchange(true, std::memory_order::acquire)) return channel;
    }
    throw std::logic_error("all " + std::to_string(channels_.size()) +
                           " producer handles are in use; raise Options::producers");
  }
  static void give_back(Channel& channel) noexcept { channel.taken.store(false, std::memory_order::release); }

  Push try_push(Channel& channel, const Event& event) noexcept {
    if (!channel.gate.enter()) return Push::closed;
    const bool fitted = queue_.try_enqueue(channel.token, Slot(event));
    channel.gate.leave();
    return fitted ? Push::accepted : Push::full;
  }

  [[nodiscard]] bool is_poured_by_this_thread() const noexcept {
    return owner_.load(std::memory_order::relaxed) == std::this_thread::get_id();
  }

  // Goes round the tokens, since the queue's own dequeue can pass over a producer for ever.
  std::size_t pour_into(Feed<Event>& feed) override {
    if (!is_poured_by_this_thread()) owner_.store(std::this_thread::get_id(), std::memory_order::relaxed);
    std::size_t refused = 0;
    bool more = true;
    for (std::size_t round = 0; more && round <= kPerProducer / kTurn; ++round) {
      more = false;
      for (Channel& channel : channels_) {
        const std::size_t count = queue_.try_dequeue_bulk_from_producer(
            channel.token, reinterpret_cast<Bytes*>(batch_.data()), kTurn);
        if (count != 0) refused += count - feed.push_many({&batch_.front().value, count});
        more |= count == kTurn;
      }
    }
    return refused;
  }

  void close() noexcept override {
    for (Channel& channel : channels_) channel.gate.close();
  }

 private:
  Queue queue_;
  std::deque<Channel> channels_;
  std::vector<Uninitialized<Event>> batch_;
  std::atomic<std::thread::id> owner_;
};

}  // namespace weir::detail
