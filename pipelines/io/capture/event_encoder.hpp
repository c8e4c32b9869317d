// Gathers events and clock moves into the payload of one block, column by column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/capture/header.hpp"
#include "rows/layout.hpp"

namespace weir::detail {

/// Its memory is kept from block to block, and grows only for more text than any block has had.
class EventEncoder {
 public:
  /// `layout` gives every column a slot.
  EventEncoder(const CaptureHeader& header, const InputLayout& layout);

  // Neither may be called while `full`.
  void add_event(const Word* row);
  void add_move(Time time);

  [[nodiscard]] bool empty() const noexcept { return events_ == 0 && moves_ == 0; }
  [[nodiscard]] bool full() const noexcept;

  /// Appends what was gathered, and starts afresh.
  void encode(std::string& payload);

 private:
  /// The distinct texts of one column of one block, in order of first appearance.
  class Dictionary {
   public:
    explicit Dictionary(std::size_t capacity);
    Word index_of(const Word& text);
    void encode(std::string& payload);

   private:
    std::vector<std::uint16_t> table_;  // Open addressing: an index plus one, or 0.
    std::vector<Word> keys_;            // Short text itself, or an even hash of long text.
    std::vector<Word> ends_;
    std::string bytes_;
  };

  struct ColumnData {
    Slot slot;
    bool is_text;
    std::vector<Word> words;
    std::string nulls;
    bool has_nulls;
    Dictionary dictionary;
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
