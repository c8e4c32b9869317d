// The host's events, turned into rows a batch at a time.
#pragma once

#include <exception>

#include "rows/layout.hpp"
#include "weir/query/erased_feed.hpp"
#include "weir/query/fields.hpp"

namespace weir::detail {

/// How the fields of one type of event get into a row.
class FieldReads {
 public:
  FieldReads() = default;
  /// `fields` outlives this. They are the columns of `layout` from `first_column` on.
  FieldReads(const EventFields& fields, const InputLayout& layout, std::size_t first_column);

  [[nodiscard]] std::size_t size() const noexcept { return reads_.size(); }
  /// How many of the reads `copy_plain` leaves to `call`.
  [[nodiscard]] std::size_t calls() const noexcept { return first_plain_; }
  [[nodiscard]] bool has_nulls() const noexcept;
  [[nodiscard]] bool has_text() const noexcept;

  WEIR_INLINE void copy_plain(const Byte& event, Word* row) const noexcept {
    for (const Whole& one : wholes_) row[one.slot] = load<Word>(&event + one.offset);
    for (const Narrow& one : narrows_) {
      const std::int64_t at_top = integer_of(load<Word>(&event + one.offset) << one.up);
      row[one.slot] = word_of(at_top >> one.down) & one.mask;
    }
  }

  /// Carries out the first `reads`, on as many events as `cells` has rows.
  WEIR_INLINE void call(std::size_t reads, const Byte* events, ColumnCells cells, TextBuffer& text) const {
    for (const Read& one : std::span(reads_).first(reads)) {
      cells.slot = one.slot;
      one.field->read(events, cells, text);
    }
  }

 private:
  struct Read {
    const HostField* field;
    Slot slot;
  };
  struct Whole {
    std::size_t offset;
    Slot slot;
  };
  /// Cut out of a word of the event that has it.
  struct Narrow {
    std::size_t offset;
    Word mask;
    Slot slot;
    std::uint8_t up;
    std::uint8_t down;
  };

  void plan_read(const HostField& field, Slot slot, std::size_t event_bytes);

  std::vector<Read> reads_;
  std::size_t first_plain_ = 0;  // The reads from this one on are also in one of the next two.
  std::vector<Whole> wholes_;
  std::vector<Narrow> narrows_;
};

class EventRows {
 public:
  static constexpr std::size_t kBatch = 128;

  EventRows(HostFields fields, InputLayout layout, const TextReserve& text = {kUsualText});
  EventRows(const EventRows&) = delete;
  EventRows& operator=(const EventRows&) = delete;

  [[nodiscard]] std::size_t event_bytes() const noexcept { return fields_.event_bytes; }
  [[nodiscard]] bool has_time() const noexcept { return fields_.time.has_value(); }
  [[nodiscard]] const InputLayout& layout() const noexcept { return layout_; }

  /// At most kBatch events. The rows are valid until the next call. Throws what a field's getter throws.
  Word* convert(const Byte* events, std::size_t count);

  /// Reads only the time field, which there must be. Throws what its getter throws.
  [[nodiscard]] Time time_of(const Byte& event) const;

  WEIR_INLINE Word* convert(const Byte& event) {
    Word* row = rows_.data();
    row[0] = 0;
    reads_.copy_plain(event, row);
    if (calls_) read(reads_.calls(), &event, 1);
    return row;
  }

 private:
  static constexpr std::size_t kUsualText = std::size_t{64} << 10U;

  struct TaggedReads {
    FieldReads reads;
    std::vector<Word> blank;
  };

  void read(std::size_t reads, const Byte* events, std::size_t count);
  void read_tagged(const Byte* events, std::size_t count);

  HostFields fields_;
  InputLayout layout_;
  FieldReads reads_;  // None if there are several inputs.
  std::vector<TaggedReads> inputs_;
  bool has_nulls_ = false;
  bool calls_ = false;  // One event needs `read` too.
  std::vector<Word> rows_;
  TextBuffer text_;
};

/// A feed of the host's events that can fail by itself, as well as through the feed under it.
template <class Inner>
class FallibleFeed : public FeedOver<Byte, Inner> {
 public:
  using FeedOver<Byte, Inner>::FeedOver;

  [[nodiscard]] bool is_open() const final { return this->inner_->is_open() && !error_; }
  void advance_to(Time time) override {
    if (is_open()) this->inner_->advance_to(time);
  }
  void poll() override {
    if (is_open()) this->inner_->poll();
  }

 protected:
  /// While an exception is being handled.
  WEIR_COLD void fail() noexcept {
    error_ = std::current_exception();
    this->failure().note(error_);
  }

  /// Once the feed under it has stopped with no error of its own.
  void rethrow_error() {
    if (!error_) return;
    this->failure().replace(error_);
    std::rethrow_exception(error_);
  }

  std::exception_ptr error_;
};

}  // namespace weir::detail
