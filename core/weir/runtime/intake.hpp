// The owner's side of `poll`: it takes in the producers' events, and sleeps until there is work. The
// producers' queue is made with the first handle, so an engine that has none pays nothing.
#pragma once

#include <memory>
#include <mutex>

#include "weir/base/counter.hpp"
#include "weir/runtime/producer_queue.hpp"

namespace weir::detail {

class Intake {
 public:
  explicit Intake(const Options& options);

  /// Events that a producer accepted and the failed engine could not take.
  [[nodiscard]] std::uint64_t lost() const noexcept { return lost_.get(); }

  /// Whether the engine has left all that it took in to a checkpoint.
  [[nodiscard]] bool is_saved() const noexcept { return saved_.get() != 0; }
  void note_saved() noexcept { saved_.set(1); }

  /// Any thread. Null once closed.
  template <class Event>
  std::shared_ptr<ProducerQueue<Event>> queue(const Feed<Event>& feed) {
    const std::lock_guard lock(making_);
    if (closed_) return nullptr;
    if (!owned_) adopt(std::make_shared<ProducerQueue<Event>>(feed, owner_, producers_, capacity_));
    return std::static_pointer_cast<ProducerQueue<Event>>(owned_);
  }

  void note_owner() noexcept { owner_->note_this_thread(); }

  /// Takes in the producers' events, and polls the feed. True if there was work.
  bool poll(AnyFeed& feed, Ration ration);
  /// The same, again and again, until there is work or `timeout` has passed.
  bool poll(AnyFeed& feed, Ration ration, Time timeout);
  /// Closes the producers, and takes in what they have left.
  void finish(AnyFeed& feed);

 private:
  void adopt(std::shared_ptr<ProducerSource> source);
  [[nodiscard]] ProducerSource* source() const noexcept;
  Poured pour(ProducerSource& source, AnyFeed& feed, Ration ration);
  bool await_work(AnyFeed& feed, Time deadline);
  [[nodiscard]] Time time_to_work(AnyFeed& feed) const noexcept;
  void watch_producers();
  void close();

  std::shared_ptr<Owner> owner_;
  std::atomic<ProducerSource*> source_{nullptr};
  Counter lost_;
  Counter saved_;
  std::mutex making_;  // Taken only to make a handle, before the first sleep, and to close.
  std::shared_ptr<ProducerSource> owned_;
  bool watched_ = false;
  bool closed_ = false;
  std::size_t producers_;
  std::size_t capacity_;
};

}  // namespace weir::detail
