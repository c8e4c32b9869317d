// A worker's output when rows go back to the feeding thread to be merged.
#pragma once

#include "weir/runtime/lane.hpp"

namespace weir::detail {

template <class Job, class Sync>
class RingOutput final : public Output<typename Job::Event, typename Job::Row> {
 public:
  RingOutput(const Job& job, Lane<Job, Sync>& lane, const Control<Sync>& control) noexcept
      : job_(job), lane_(lane), control_(control) {
    this->at({kDawn, 0});  // A failure before the first row comes before every row.
  }

  WEIR_INLINE void row(const typename Job::Row& row) override {
    const std::size_t cargo = job_.cargo_of(row);
    Result<Job>& result = claim(Kind::row, cargo);
    job_.pack_row(result.parcel, row, lane_.results.take_cargo(cargo));
    commit();
  }

  void late(const typename Job::Event& event, Time /*clock*/) override {
    WEIR_ASSERT(!HasStages<Job>);
    if constexpr (!HasStages<Job>) {
      const std::size_t cargo = job_.cargo_of(event);
      Result<Job>& result = claim(Kind::late, cargo);
      job_.pack_late(result.parcel, event, lane_.results.take_cargo(cargo));
      commit();
    }
  }

  /// The failure takes its place among the rows, so that those before it are still delivered.
  void fail() {
    claim(Kind::failure, 0).by_timer = this->by_timer();
    lane_.results.commit();
  }

  void next_stop_round() noexcept {
    ++stop_round_;
    this->at({kDawn, 0});
  }

  void publish() noexcept {
    lane_.results.publish();
    unpublished_ = 0;
  }

 private:
  struct Abandoned {};  // Never seen by the host, since the failure that caused it comes first.

  using Kind = typename Result<Job>::Kind;
  static constexpr unsigned kBatch = 64;  // So that the feeder can start on a long run of rows.

  WEIR_INLINE Result<Job>& claim(Kind kind, std::size_t cargo) {
    Result<Job>* result = lane_.results.claim(cargo);
    if (result == nullptr) [[unlikely]] {
      result = wait_for_room(cargo);
    }
    result->order = this->order();
    result->settled_before = this->settled();
    result->stop_round = stop_round_;
    result->kind = kind;
    return *result;
  }

  WEIR_INLINE void commit() {
    lane_.results.commit();
    if (++unpublished_ == kBatch) publish_batch();
  }

  void publish_midway() noexcept {
    publish();
    if (control_.feeder_bell != nullptr) control_.feeder_bell->ring();
  }

  // One move of the clock can owe rows without end, and nobody would wait for them.
  void publish_batch() {
    publish_midway();
    if (control_.dropping.load(std::memory_order::relaxed)) throw Abandoned{};
  }

  [[gnu::noinline]] Result<Job>* wait_for_room(std::size_t cargo) {
    publish_midway();
    lane_.room.wait_until(control_.wait, [&] { return lane_.results.claim(cargo) != nullptr; });
    return lane_.results.claim(cargo);
  }

  const Job& job_;
  Lane<Job, Sync>& lane_;
  const Control<Sync>& control_;
  std::uint8_t stop_round_ = 0;
  unsigned unpublished_ = 0;
};

}  // namespace weir::detail
