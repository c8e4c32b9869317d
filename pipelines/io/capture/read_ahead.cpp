#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "io/capture/block_reader.hpp"
#include "weir/queue/thread.hpp"

namespace weir::detail {
namespace {

class ReadAhead final : public BlockSupply {
 public:
  explicit ReadAhead(std::unique_ptr<BlockSupply> blocks)
      : blocks_(std::move(blocks)), thread_("weir-read", [this] { run(); }) {}

  ~ReadAhead() override {
    change([this] { cancelled_ = true; });
  }

  Flow next(CaptureBlock& block, Deadline /*deadline*/) override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return taken_ < ready_ || ended_; });
    if (taken_ == ready_) {
      if (failure_) std::rethrow_exception(failure_);
      return Flow::end;
    }
    std::swap(block, slots_[taken_++ % kSlots]);
    if (ready_ - taken_ == kSlots / 2) changed_.notify_one();
    return Flow::data;
  }

 private:
  static constexpr std::size_t kSlots = 16;

  template <class Change>
  void change(Change apply) {
    {
      const std::lock_guard lock(mutex_);
      apply();
    }
    changed_.notify_one();
  }

  /// Once the slots are full this sleeps until half are free, so that the feeder seldom has to wake it.
  CaptureBlock* free_slot() {
    std::unique_lock lock(mutex_);
    if (ready_ - taken_ == kSlots)
      changed_.wait(lock, [this] { return ready_ - taken_ <= kSlots / 2 || cancelled_; });
    return cancelled_ ? nullptr : &slots_[ready_ % kSlots];
  }

  void run() noexcept {
    std::exception_ptr failure;
    try {
      for (CaptureBlock* slot = free_slot(); slot != nullptr; slot = free_slot()) {
        if (blocks_->next(*slot, kForever) != Flow::data) break;
        change([this] { ++ready_; });
      }
    } catch (...) {
      failure = std::current_exception();
    }
    change([&] {
      failure_ = std::move(failure);
      ended_ = true;
    });
  }

  std::unique_ptr<BlockSupply> blocks_;
  std::array<CaptureBlock, kSlots>
      slots_;  // Those from `taken_` to `ready_` are the feeder's, the rest ours.
  std::mutex mutex_;
  std::condition_variable changed_;  // Only one side can be waiting: for a block, or for room.
  std::size_t ready_ = 0;
  std::size_t taken_ = 0;
  bool ended_ = false;
  bool cancelled_ = false;
  std::exception_ptr failure_;
  Thread thread_;  // Last, so that it is joined first.
};

}  // namespace

std::unique_ptr<BlockSupply> read_ahead(std::unique_ptr<BlockSupply> blocks) {
  return std::make_unique<ReadAhead>(std::move(blocks));
}

}  // namespace weir::detail
