// Where other threads leave events for the owner, who takes them in order of time.
#pragma once

#include <deque>
#include <memory>
#include <stdexcept>
#include <string>

#include "weir/runtime/owner.hpp"
#include "weir/runtime/producer_channel.hpp"

namespace weir::detail {

/// How much one poll may do.
struct Ration {
  std::size_t most = kUnbounded;  ///< Events, and likewise rows. With a bound it never waits for room.
  bool leaves_none = false;       ///< Not even those that a producer with a full queue may yet undercut.
};
inline constexpr Ration kEverything{kUnbounded, true};

struct Poured {
  bool found_any = false;
  std::size_t refused = 0;  ///< By a feed that has closed.
  Time earliest_left = kNever;
};

/// The owner's side. It is an interface so that only hosts that use producers compile the queue.
class ProducerSource {
 public:
  ProducerSource() = default;
  ProducerSource(const ProducerSource&) = delete;
  ProducerSource& operator=(const ProducerSource&) = delete;
  virtual ~ProducerSource() = default;

  /// Feeds no more than was there at the call. It may leave the feed's system clock held.
  virtual Poured pour_into(AnyFeed& feed, Ration ration) = 0;
  [[nodiscard]] virtual bool has_events() const noexcept = 0;
  /// From now on, each push rings the owner's bell.
  virtual void watch() noexcept = 0;
  virtual void close() noexcept = 0;
};

template <class Event>
class ProducerQueue final : public ProducerSource {
 public:
  using Channel = ProducerChannel<Event>;

  ProducerQueue(const Feed<Event>& feed, std::shared_ptr<Owner> owner, std::size_t producers,
                std::size_t capacity)
      : owner_(std::move(owner)), engine_(feed.identity()), timing_(feed.timing()), batch_(kTurn) {
    while (channels_.size() < producers) channels_.emplace_back(capacity);
    busy_.reserve(producers);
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
    const bool fitted = channel.try_push(timing_ == Timing::system ? system_time() : 0, event);
    if (channel.gate.leave() && fitted) owner_->bell.ring();
    return fitted ? Push::accepted : Push::full;
  }

  [[nodiscard]] const Owner& owner() const noexcept { return *owner_; }
  [[nodiscard]] bool is_on_worker() const noexcept { return RealSync::employer() == engine_; }

  Poured pour_into(AnyFeed& any, Ration ration) override {
    auto& feed = static_cast<Feed<Event>&>(any);
    busy_.clear();
    for (Channel& channel : channels_) {
      if (channel.begin_round()) busy_.push_back(&channel);
    }
    Round round{feed, ration, timing_ == Timing::field && busy_.size() > 1 ? &feed : nullptr};
    round.poured.found_any = !busy_.empty();
    for (Channel* channel : busy_) channel->fetch(round.timer);
    while (!busy_.empty() && take_turn(round)) {
    }
    push_batch(round);
    for (const Channel* channel : busy_)
      round.poured.earliest_left = std::min(round.poured.earliest_left, channel->front().time);
    return round.poured;
  }

  [[nodiscard]] bool has_events() const noexcept override {
    return std::ranges::any_of(channels_, &Channel::has_events);
  }
  void watch() noexcept override {
    for (Channel& channel : channels_) channel.gate.watch();
  }
  void close() noexcept override {
    for (Channel& channel : channels_) channel.gate.close();
  }

 private:
  static constexpr std::size_t kTurn = 64;

  struct Round {
    Feed<Event>& feed;
    Ration ration;
    const Feed<Event>* timer;  // Null if the events' own times decide nothing.
    Time horizon = kNever;     // Later events are left for the next round.
    std::size_t batched = 0;
    Poured poured{};
  };

  /// Takes from the producer whose next event is earliest, up to where another's stands. Equals take
  /// turns, so that none starves. False if the round is over.
  bool take_turn(Round& round) {
    if (turn_ >= busy_.size()) turn_ = 0;
    std::size_t first = turn_;
    Time limit = round.horizon;
    for (std::size_t step = 1; step < busy_.size(); ++step) {
      const std::size_t other = turn_ + step - (turn_ + step < busy_.size() ? 0 : busy_.size());
      const Time time = busy_[other]->front().time;
      const Time least = busy_[first]->front().time;
      limit = std::min(limit, std::max(time, least));
      if (time < least) first = other;
    }
    Channel& channel = *busy_[first];
    if (channel.front().time > limit) return false;
    for (std::size_t taken = 0; taken < kTurn && channel.front().time <= limit; ++taken) {
      const Time time = channel.front().time;
      if (!give(round, channel.front())) return false;
      if (channel.pop(round.timer)) continue;
      if (round.timer != nullptr && channel.was_full() && !round.ration.leaves_none)
        round.horizon = std::min(round.horizon, time);
      busy_.erase(busy_.begin() + static_cast<std::ptrdiff_t>(first));
      turn_ = first;
      return true;
    }
    turn_ = first + 1;
    return true;
  }

  /// False if the event has to wait for another round.
  bool give(Round& round, const typename Channel::Waiting& one) {
    const bool is_bounded = round.ration.most != kUnbounded;
    if (!is_bounded && timing_ != Timing::system) {
      batch_[round.batched++].assign(one.event.value);
      if (round.batched == kTurn) push_batch(round);
      return true;
    }
    if (is_bounded && round.ration.most-- == 0) return false;
    if (timing_ == Timing::system) round.feed.hold_system_clock(one.time);
    const Push result = is_bounded ? round.feed.try_push(one.event.value) : round.feed.push(one.event.value);
    if (result == Push::closed) ++round.poured.refused;
    return result != Push::full;
  }

  void push_batch(Round& round) {
    const std::size_t count = std::exchange(round.batched, 0);
    if (count != 0) round.poured.refused += count - round.feed.push_many({&batch_.front().value, count});
  }

  std::shared_ptr<Owner> owner_;
  const void* engine_;
  Timing timing_;
  std::deque<Channel> channels_;

  alignas(kApart) std::vector<Channel*> busy_;  // Those that have events left in this round.
  std::size_t turn_ = 0;                        // Which of them goes first among equals.
  std::vector<Uninitialized<Event>> batch_;
};

}  // namespace weir::detail
