// Turns a block of events back into rows, touching only the columns that a layout asks for.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "io/capture/header.hpp"
#include "io/capture/packed.hpp"
#include "rows/layout.hpp"

namespace weir::detail {

struct ClockMove {
  std::size_t after_events;  ///< How many of its block's events came before it.
  Time time;
};

class EventDecoder {
 public:
  /// `layout` has a time slot only if the capture has a clock. Of a capture of text, this decodes just the
  /// times and the moves.
  EventDecoder(const CaptureHeader& header, InputLayout layout);

  /// Checks all that `unpack` will rely on, and throws Damage. The bytes must last until the next call.
  void open(ByteCursor& cursor);

  [[nodiscard]] std::size_t events() const noexcept { return events_; }
  [[nodiscard]] const std::vector<ClockMove>& moves() const noexcept { return moves_; }

  [[nodiscard]] const Packed& times() const noexcept { return times_; }

  /// Fills `count` rows from event `first` on. Their text lasts until the next `open`.
  void unpack(std::size_t first, std::size_t count, Word* rows) const noexcept;

 private:
  struct ColumnView {
    Type type;
    bool nullable;
    Slot slot;
    std::string_view nulls{};
    Packed words{};
    std::vector<Word> dictionary{};  ///< For a wide decimal, the word of each event.
  };

  void open_moves(ByteCursor& cursor);
  void open_times(ByteCursor& cursor);
  void open_column(ColumnView& column, ByteCursor& cursor);
  void open_wide(ColumnView& column, const Packed& highs);
  void unpack_column(const ColumnView& column, std::size_t first, std::size_t count,
                     Word* rows) const noexcept;

  InputLayout layout_;
  bool has_clock_;
  std::vector<ColumnView> columns_;
  std::size_t events_ = 0;
  std::vector<ClockMove> moves_;
  Packed times_;
  TextBuffer text_;
};

}  // namespace weir::detail
