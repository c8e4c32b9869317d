#include "io/capture/event_decoder.hpp"

#include <cstdint>
#include <utility>

#include "io/capture/dictionary.hpp"
#include "io/time/epoch.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {

EventDecoder::EventDecoder(const CaptureHeader& header, InputLayout layout)
    : layout_(std::move(layout)), has_clock_(header.has_clock) {
  for (std::size_t i = 0; i < header.columns.size() && !header.spelling; ++i) {
    columns_.push_back({header.columns[i].type, header.columns[i].nullable, layout_.columns[i]});
  }
}

void EventDecoder::open(ByteCursor& cursor) {
  text_.clear();
  events_ = take_count(cursor);
  open_moves(cursor);
  if (has_clock_) open_times(cursor);
  for (ColumnView& column : columns_) open_column(column, cursor);
}

void EventDecoder::open_moves(ByteCursor& cursor) {
  moves_.resize(take_count(cursor));
  if (!moves_.empty() && !has_clock_) throw Damage("it moves a clock that the capture does not have");
  std::size_t previous = 0;
  for (ClockMove& move : moves_) {
    move = {cursor.take<std::uint32_t>(), cursor.take<Time>()};
    if (move.after_events < previous || move.after_events > events_)
      throw Damage("a clock move is misplaced");
    previous = move.after_events;
  }
}

void EventDecoder::open_times(ByteCursor& cursor) {
  times_ = Packed(cursor, events_);
  if (times_.surely_within(kDawn + 1, kLastTime)) return;
  times_.for_each(0, events_, [](std::size_t /*event*/, Word time) {
    if (!is_event_time(integer_of(time))) throw Damage("an event's time is out of range");
  });
}

void EventDecoder::open_column(ColumnView& column, ByteCursor& cursor) {
  const bool is_text = column.type == Type::text;
  const auto flags = cursor.take<std::uint8_t>();
  const int allowed = (column.nullable ? kHasNulls : 0) | (has_clock_ && !is_text ? kSameAsTimes : 0);
  if ((flags & ~allowed) != 0) throw Damage("a column's flags do not suit it");
  column.nulls = cursor.take_bytes((flags & kHasNulls) != 0 ? (events_ + 7) / 8 : 0);
  if (is_text) {
    const DictionaryView dictionary(cursor);
    if (column.slot != kNoSlot) dictionary.load(column.dictionary, text_);
  }
  column.words = (flags & kSameAsTimes) != 0 ? times_ : Packed(cursor, events_);
  if (column.type.storage() == Storage::wide) open_wide(column, Packed(cursor, events_));
}

void EventDecoder::open_wide(ColumnView& column, const Packed& highs) {
  std::vector<Word>& words = column.dictionary;
  words.resize(events_);
  column.words.for_each(0, events_, [&](std::size_t event, Word low) { words[event] = low; });
  highs.for_each(0, events_, [&](std::size_t event, Word high) {
    const auto units = static_cast<Int128>((Uint128{high} << 64U) + integer_of(words[event]));
    if (!fits_digits(units)) throw Damage("a decimal has too many digits");
    words[event] = wide_word(units, text_);
  });
}

void EventDecoder::unpack(std::size_t first, std::size_t count, Word* rows) const noexcept {
  const std::size_t width = layout_.width;
  for (std::size_t flags = 0; flags < width; flags += kFlagsEvery) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) rows[i * width + flags] = 0;
  }
  if (layout_.time != kNoSlot) {
    times_.for_each(first, count,
                    [out = rows + layout_.time, width](std::size_t i, Word time) { out[i * width] = time; });
  }
  for (const ColumnView& column : columns_) {
    if (column.slot != kNoSlot) unpack_column(column, first, count, rows);
  }
}

void EventDecoder::unpack_column(const ColumnView& column, std::size_t first, std::size_t count,
                                 Word* rows) const noexcept {
  const std::size_t width = layout_.width;
  const auto fill = [&, out = rows + column.slot](auto convert) {
    column.words.for_each(first, count, [=](std::size_t i, Word word) { out[i * width] = convert(word); });
  };
  if (column.type == Type::text) {
    fill([texts = column.dictionary.data(), mask = column.dictionary.size() - 1](Word index) {
      return texts[index & mask];
    });
  } else if (column.type.storage() == Storage::wide) {
    for (std::size_t i = 0; i < count; ++i) rows[i * width + column.slot] = column.dictionary[first + i];
  } else if (column.type == Type::boolean) {
    fill([](Word word) { return Word{word != 0}; });
  } else {
    fill([](Word word) { return word; });
  }
  if (column.nulls.empty()) return;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t event = first + i;
    if ((column.nulls[event / 8] >> event % 8 & 1) != 0) set_null(rows + i * width, column.slot);
  }
}

}  // namespace weir::detail
