// Puts the rows of several sources into one order. What a merged row looks like is up to a subclass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "io/table/source.hpp"
#include "weir/base/bytes.hpp"

namespace weir::detail {

/// The next row is the earliest of the lanes' next rows, and the first lane wins a tie. A lane whose rows
/// have no time is read to its end when its turn comes, but topics, which have no end, take turns.
class MergedSource : public Source {
 public:
  Batch read(Deadline deadline) override;

  [[nodiscard]] Origin origin(std::size_t index) const final;
  [[nodiscard]] std::string raw(std::size_t index) const final;
  [[nodiscard]] std::optional<std::string_view> spelled(std::size_t index) const final;
  [[nodiscard]] const Fault& fault() const override { return lanes_[current_].source->fault(); }
  [[nodiscard]] Progress progress() const final;
  [[nodiscard]] Omissions omissions() const final;
  [[nodiscard]] Backlog backlog() const final;
  [[nodiscard]] std::optional<Incomplete> stop_mode() const override;
  void save(Saver& saver, std::size_t unread) const override;
  void load(Loader& saved) override;

 protected:
  struct Lane {
    std::unique_ptr<Source> source;
    std::size_t width = 0;
    Slot time = kNoSlot;
    Batch batch{};  // Its count is 0 unless it is of good rows.
    std::size_t next = 0;
    /// Of its rows just before `next`, how many the last merged batch has, and at which of its words.
    std::size_t placed = 0;
    std::vector<std::uint32_t> offsets{};
    Deadline awaited_until = kForever;

    [[nodiscard]] bool is_spent() const noexcept { return next == batch.count; }
    [[nodiscard]] const Word* placed_rows() const noexcept { return batch.rows + (next - placed) * width; }
    [[nodiscard]] std::span<const std::uint32_t> placed_offsets() const noexcept {
      return {offsets.data(), placed};
    }
    [[nodiscard]] Time time_at(std::size_t row) const noexcept {
      return integer_of(batch.rows[row * width + time]);
    }
  };

  MergedSource(std::vector<std::unique_ptr<Source>> sources, MergeRules rules);

  /// From `bind`, once each lane has its width and time. `turns` lists the lanes that `read` is to take rows
  /// from, in the order of their first reading.
  void start(std::size_t width, const std::vector<std::size_t>& turns);

  /// Writes the rows that lane `index` has placed into the merged `rows`.
  virtual void fill(std::size_t index, Word* rows) = 0;
  virtual void clear(Word* /*rows*/, std::size_t /*count*/) {}

  // The steps of making a batch, for a subclass with an order of its own.
  void begin_batch() noexcept;
  /// Only while the batch has no rows, since it ends the life of the lane's text.
  Step refill(std::size_t index, Deadline deadline);
  /// Adds the lane's next row to the batch, and those after it for as long as `takes(row)` and there is room.
  template <class Takes>
  WEIR_INLINE void place(std::size_t index, Takes takes) {
    Lane& lane = lanes_[index];
    if (lane.placed == 0) {
      placed_lanes_.push_back(index);
      lane.offsets.resize(most_rows_);
    }
    const std::size_t most = std::min<std::size_t>(lane.batch.count - lane.next, most_rows_ - count_);
    const std::size_t own_width = lane.width;
    const std::uint32_t width = width_;
    const Word* row = lane.batch.rows + lane.next * own_width;
    std::uint32_t* const offsets = &lane.offsets[lane.placed];
    std::uint32_t offset = count_ * width;
    std::size_t count = 0;
    do {
      offsets[count++] = std::exchange(offset, offset + width);
      row += own_width;
    } while (count < most && takes(row));
    lane.next += count;
    lane.placed += count;
    count_ += static_cast<std::uint32_t>(count);
  }
  [[nodiscard]] std::size_t placed() const noexcept { return count_; }
  [[nodiscard]] bool is_full() const noexcept { return count_ == most_rows_; }
  Batch end_batch();

  struct Place {
    std::size_t lane = 0;
    std::size_t index = 0;
  };
  /// Of a row of the last batch.
  [[nodiscard]] Place place_of(std::size_t index) const;

  std::vector<Lane> lanes_;
  /// A bad row that has a time waits for its turn, as it would if the query did not use its bad value.
  bool orders_bad_rows_ = false;

 private:
  using Head = std::pair<Time, std::size_t>;  // The time of a lane's next step, and the lane.

  std::optional<Batch> refill_spent(Deadline deadline);
  [[nodiscard]] std::optional<Time> head_time(const Lane& lane) const;
  [[nodiscard]] Time turn_of_next_row(const Lane& lane) const noexcept;
  Deadline patience();
  Batch merge();
  void merge_two();
  void replace_earliest(Head head) noexcept;

  MergeRules rules_;
  std::vector<std::size_t> spent_;  // Lanes that are to be read, last first, before any row is chosen.
  std::vector<Head> heads_;         // A heap, with the earliest first.
  Time reached_ = kDawn;

  std::size_t current_ = 0;  // The lane whose step was passed on as it came.
  std::vector<std::size_t> placed_lanes_;
  std::uint32_t count_ = 0;
  std::uint32_t most_rows_ = 0;
  std::uint32_t width_ = 0;
  std::vector<Word> rows_;
  mutable std::vector<Place> places_;  // Empty until somebody asks about more than one row.
  mutable bool was_asked_ = false;
};

}  // namespace weir::detail
