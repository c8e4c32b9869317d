// Gathers events and clock moves into the payload of one block, column by column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/capture/dictionary.hpp"
#include "rows/layout.hpp"

namespace weir::detail {

/// Its memory is kept from block to block, and grows only for more text than any block has had.
class EventEncoder {
 public:
  /// `layout` gives every column a slot. Without columns, this encodes just the times and the moves.
  EventEncoder(std::span<const Column> columns, bool has_clock, const InputLayout& layout);

  // Neither may be called while `full`.
  void add_event(const Word* row);
  void add_move(Time time);

  [[nodiscard]] bool empty() const noexcept { return events_ == 0 && moves_ == 0; }
  [[nodiscard]] bool full() const noexcept;
  /// Of the events so far; none without a clock.
  [[nodiscard]] std::span<const Word> times() const noexcept {
    return {times_.data(), time_slot_ == kNoSlot ? 0 : events_};
  }

  /// Appends what was gathered, and starts afresh.
  void encode(std::string& payload);

  /// What was gathered, for an encoder of the same columns.
  void save(Saver& saver) const;
  void load(Loader& saved);

 private:
  struct ColumnData {
    Slot slot;
    bool is_text;
    std::vector<Word> words;
    std::string nulls;
    bool has_nulls;
    Dictionary dictionary;
    std::vector<Word> highs;  ///< Only for a wide decimal: how far its units are from their low 64 bits.
  };

  void encode_column(ColumnData& column, std::string& payload) const;

  std::size_t capacity_;
  Slot time_slot_;
  std::vector<Word> times_;
  std::vector<ColumnData> columns_;
  std::string move_bytes_;
  std::size_t events_ = 0;
  std::size_t moves_ = 0;
  std::size_t text_bytes_ = 0;
};

}  // namespace weir::detail
