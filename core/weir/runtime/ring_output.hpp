// A worker's output when rows go back to the feeding thread to be merged.
#pragma once

#include "weir/runtime/lane.hpp"

namespace weir::detail {

template <class Job, class Sync>
class RingOutput final : public Output<typename Job::Event, typename Job::Row> {
 public:
  RingOutput(const Job& job, Lane<Job, Sync>& lane, Wait wait) noexcept
      : job_(job), lane_(lane), wait_(wait) {
    this->at({kDawn, 0});  // A failure before the first row comes before every row.
  }

  WEIR_INLINE void row(const typename Job::Row& row) override {
    job_.pack_row(claim(Kind::row).parcel, row);
    commit();
  }

  void late(const typename Job::Event& event, Time /*clock*/) override {
    job_.pack_late(claim(Kind::late).parcel, event);
    commit();
  }

  /// The failure takes its place among the rows, so that those before it are still delivered.
  void fail() {
    claim(Kind::failure);
    commit();
  }

  void begin_stop() noexcept {
    stopping_ = true;
    this->at({kDawn, 0});
  }

  void publish() noexcept {
    lane_.results.publish();
    unpublished_ = 0;
  }

 private:
  using Kind = typename Result<Job>::Kind;
  static constexpr unsigned kBatch = 64;  // So that the feeder can start on a long run of rows.

  WEIR_INLINE Result<Job>& claim(Kind kind) {
    Result<Job>* result = lane_.results.claim();
    if (result == nullptr) [[unlikely]] {
      result = wait_for_room();
    }
    result->order = this->order();
    result->settled_before = this->settled();
    result->stopping = stopping_;
    result->kind = kind;
    return *result;
  }

  WEIR_INLINE void commit() noexcept {
    lane_.results.commit();
    if (++unpublished_ == kBatch) publish();
  }

  [[gnu::noinline]] Result<Job>* wait_for_room() {
    publish();
    lane_.room.wait_until(wait_, [&] { return lane_.results.claim() != nullptr; });
    return lane_.results.claim();
  }

  const Job& job_;
  Lane<Job, Sync>& lane_;
  Wait wait_;
  bool stopping_ = false;
  unsigned unpublished_ = 0;
};

}  // namespace weir::detail
