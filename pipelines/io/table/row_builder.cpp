#include "io/table/row_builder.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/bytes/encoding.hpp"
#include "io/bytes/swar.hpp"
#include "io/table/quick_decimal.hpp"

namespace weir::detail {
namespace {

/// The cells of one column of plain records. The last column's may end in a carriage return.
template <bool kIsLast>
struct PlainCells {
  const char* text;
  const std::uint32_t* end;
  std::size_t width;

  Cell next() noexcept {
    const std::uint32_t start = end[-1] + 1;
    const std::uint32_t size = *end - start - (kIsLast && text[*end - 1] == '\r' ? 1 : 0);
    end += width;
    return {text + start, size, Quoting::none};
  }
};

struct HeldCells {
  const Cell* cell;

  Cell next() noexcept { return *cell++; }
};

// Each shortcut does what CellConverter would for the cells that make up nearly all input, and returns
// false for the rest. A cell is not empty.

struct IntegerShortcut {
  Slot slot;

  bool operator()(Cell cell, Word* row) const noexcept {
    std::int64_t value = 0;
    if (!swar::parse_integer(cell.data, cell.size, value)) return false;
    row[slot] = word_of(value);
    return true;
  }
};

struct RealShortcut {
  Slot slot;
  char mark;

  bool operator()(Cell cell, Word* row) const noexcept {
    swar::Decimal value;
    if (!swar::parse_decimal(cell.data, cell.size, mark, value)) return false;
    row[slot] = value.as_real();
    return true;
  }
};

/// For a column that leading zeros would show to be of codes.
struct UnpaddedRealShortcut {
  RealShortcut real;

  bool operator()(Cell cell, Word* row) const noexcept {
    return (cell.data[0] != '0' || cell.size == 1 || cell.data[1] == real.mark) && real(cell, row);
  }
};

struct DecimalShortcut {
  Slot slot;
  char mark;
  QuickDecimal decimal;

  bool operator()(Cell cell, Word* row) const noexcept {
    swar::Decimal value;
    return swar::parse_decimal(cell.data, cell.size, mark, value) &&
           decimal.store(integer_of((value.digits ^ (0 - value.sign)) + value.sign), value.decimals,
                         row[slot]);
  }
};

struct TextShortcut {
  Slot slot;
  TextBuffer* long_text;

  bool operator()(Cell cell, Word* row) const {
    if (cell.is_escaped() || cell.data[0] <= ' ' || cell.data[cell.size - 1] <= ' ') return false;
    if (cell.size <= kShortText) return swar::pack_text(cell.data, cell.size, row[slot]);
    if (!is_utf8(cell.raw())) return false;
    row[slot] = long_text->add(cell.raw());
    return true;
  }
};

struct ClockSlot {
  Slot slot;
  Time unit;
  Time least;
  Time most;

  bool store(std::int64_t count, Time scale, Word* row) const noexcept {
    Time time = 0;
    const bool wrapped = __builtin_mul_overflow(count, scale, &time);
    row[slot] = word_of(time);
    return !wrapped && time >= least && time <= most;
  }
};

struct IntegerClockShortcut {
  Slot slot;
  ClockSlot clock;

  bool operator()(Cell cell, Word* row) const noexcept {
    return IntegerShortcut{slot}(cell, row) && clock.store(integer_of(row[slot]), clock.unit, row);
  }
};

struct RealClockShortcut {
  Slot slot;
  char mark;
  ClockSlot clock;

  bool operator()(Cell cell, Word* row) const noexcept {
    swar::Decimal value;
    if (!swar::parse_decimal(cell.data, cell.size, mark, value) || value.sign != 0) return false;
    const auto power = static_cast<Time>(swar::kPowersOfTen[value.decimals]);
    row[slot] = value.as_real();
    return clock.unit % power == 0 && clock.store(integer_of(value.digits), clock.unit / power, row);
  }
};

/// Its scale has all the digits of the unit, so its units are nanoseconds.
struct DecimalClockShortcut {
  DecimalShortcut decimal;
  ClockSlot clock;

  bool operator()(Cell cell, Word* row) const noexcept {
    return decimal(cell, row) && clock.store(integer_of(row[decimal.slot]), 1, row);
  }
};

struct TimestampShortcut {
  Slot slot;
  Slot time_slot;  // `slot` again if this is not the clock.
  const TimeParser* times;

  bool operator()(Cell cell, Word* row) const {
    const auto time = cell.is_escaped() ? std::nullopt : times->parse(cell.raw());
    if (time) row[slot] = row[time_slot] = word_of(*time);
    return time.has_value();
  }
};

}  // namespace

RowBuilder::RowBuilder(const InputConversion& conversion)
    : plan_(conversion), converter_(conversion), held_cells_((plan_.bindings.size() + 1) * kMostRecords) {}

void RowBuilder::start(Chunk& chunk) {
  chunk_ = &chunk;
  chunk.count = 0;
  chunk.long_text.clear();
  chunk.rejected.clear();
  chunk.omissions = {};
  chunk.spelled.start(plan_.rewrites, plan_.coarse_spelled_column);
}

void RowBuilder::add(const PlainRecords& records) {
  flush();
  if (plan_.rewrites.any()) return hold(records);
  const auto [text, ends, width, count] = records;
  Word* const rows = make_rows(count);
  for (const ColumnBinding& binding : plan_.bindings) {
    if (binding.field + 1 == width) {
      convert_column(binding, PlainCells<true>{text, ends + binding.field, width}, rows, count);
    } else {
      convert_column(binding, PlainCells<false>{text, ends + binding.field, width}, rows, count);
    }
  }
  Extent* const extents = &chunk_->extents[chunk_->count];
  const std::uint32_t* line_feed = ends - 1;
  for (std::size_t i = 0; i < count; ++i, line_feed += width) extents[i] = {*line_feed + 1, line_feed[width]};
  keep_good_rows(count);
}

void RowBuilder::hold(const PlainRecords& records) {
  const auto [text, ends, width, count] = records;
  Cell* held = held_cells_.data();
  for (const ColumnBinding& binding : plan_.bindings) {
    const auto copy = [&](auto cells) { std::generate_n(held, records.count, [&] { return cells.next(); }); };
    binding.field + 1 == width ? copy(PlainCells<true>{text, ends + binding.field, width})
                               : copy(PlainCells<false>{text, ends + binding.field, width});
    held += kMostRecords;
  }
  const std::uint32_t* line_feed = ends - 1;
  for (held_ = 0; held_ < count; line_feed += width)
    held_extents_[held_++] = {*line_feed + 1, line_feed[width]};
  flush();
}

/// The time of day is bound before the clock.
void RowBuilder::rewrite_held(std::size_t count) {
  rewritten_.resize(2 * kMostRecords);
  const Cell* times_of_day = nullptr;
  Cell* cells = held_cells_.data();
  for (const ColumnBinding& binding : plan_.bindings) {
    for (std::size_t i = 0; i < count; ++i) {
      cells[i] = plan_.rewrites.apply(cells[i], binding.is_coarse_time, rewritten_[i]);
      if (binding.is_clock && times_of_day != nullptr)
        cells[i] = plan_.rewrites.join(cells[i], times_of_day[i], rewritten_[kMostRecords + i]);
    }
    if (binding.is_time_of_day) times_of_day = cells;
    cells += kMostRecords;
  }
}

void RowBuilder::reject(Extent extent, Fault fault) {
  flush();
  chunk_->rejected.push_back({chunk_->count, extent, std::move(fault)});
}

void RowBuilder::flush() {
  const std::size_t count = std::exchange(held_, 0);
  if (count == 0) return;
  if (plan_.rewrites.any()) rewrite_held(count);
  Word* const rows = make_rows(count);
  for (std::size_t i = 0; i < plan_.bindings.size(); ++i) {
    if (plan_.bindings[i].is_time_of_day) continue;
    convert_column(plan_.bindings[i], HeldCells{&held_cells_[i * kMostRecords]}, rows, count);
  }
  std::copy_n(held_extents_.begin(), count, &chunk_->extents[chunk_->count]);
  keep_good_rows(count);
}

Word* RowBuilder::make_rows(std::size_t count) {
  const std::size_t width = plan_.width;
  if (const std::size_t total = chunk_->count + count; total > chunk_->extents.size()) {
    chunk_->rows.resize(total * width);
    chunk_->extents.resize(total);
  }
  Word* const rows = chunk_->rows.data() + chunk_->count * width;
  for (std::size_t flags = 0; flags < width; flags += kFlagsEvery) {
    for (std::size_t i = 0; i < count; ++i) rows[i * width + flags] = 0;
  }
  for (const Slot slot : plan_.always_null) {
    for (std::size_t i = 0; i < count; ++i) set_null(rows + i * width, slot);
  }
  return rows;
}

template <class Cells>
void RowBuilder::convert_column(const ColumnBinding& binding, Cells cells, Word* rows, std::size_t count) {
  const auto convert_with = [&](auto shortcut) { convert_cells(binding, cells, shortcut, rows, count); };
  const Slot slot = binding.slot;
  // No cell has a line feed, so where the column's mark is not the usual one, only integers are quick.
  const char mark = binding.marks.are_unusual() ? '\n' : plan_.decimals == Decimals::comma ? ',' : '.';
  const ClockSlot clock{binding.is_clock ? plan_.time_slot : slot, plan_.time_unit, plan_.least_sure_time(),
                        plan_.most_sure_time()};
  switch (binding.type.kind) {
    case TypeKind::integer:
      return binding.is_clock ? convert_with(IntegerClockShortcut{slot, clock})
                              : convert_with(IntegerShortcut{slot});
    case TypeKind::real:
      if (binding.may_be_code && binding.is_key) return convert_with(UnpaddedRealShortcut{{slot, mark}});
      return binding.is_clock ? convert_with(RealClockShortcut{slot, mark, clock})
                              : convert_with(RealShortcut{slot, mark});
    case TypeKind::text: return convert_with(TextShortcut{slot, &chunk_->long_text});
    case TypeKind::timestamp: return convert_with(TimestampShortcut{slot, clock.slot, &plan_.times});
    case TypeKind::decimal:
    case TypeKind::wide_decimal:
      if (!binding.is_clock) return convert_with(DecimalShortcut{slot, mark, QuickDecimal(binding.type)});
      if (binding.type.may_point() || binding.type.scale > kNarrowDigits ||
          integer_of(swar::kPowersOfTen[binding.type.scale]) != plan_.time_unit)
        break;
      return convert_with(DecimalClockShortcut{{slot, mark, QuickDecimal(binding.type)}, clock});
    case TypeKind::boolean: break;
  }
  convert_with([](Cell, Word*) { return false; });
}

// Not inlined, so that each of these loops has the registers to itself.
template <class Cells, class Shortcut>
[[gnu::noinline, gnu::flatten]] void RowBuilder::convert_cells(const ColumnBinding& binding, Cells cells,
                                                               Shortcut shortcut, Word* rows,
                                                               std::size_t count) {
  const std::size_t width = plan_.width;
  for (Word* row = rows; row != rows + count * width; row += width) {
    const Cell cell = cells.next();
    if (cell.size == 0 || !shortcut(cell, row)) [[unlikely]] {
      convert_unusual(binding, cell, row, rows);
    }
  }
}

[[gnu::noinline]] void RowBuilder::convert_unusual(const ColumnBinding& binding, Cell cell, Word* row,
                                                   const Word* rows) {
  std::optional<Fault> fault = converter_.store(binding, cell, plan_.decimals, row, chunk_->long_text);
  if (!fault) return;
  faults_.resize(kMostRecords);
  std::optional<Fault>& first = faults_[(row - rows) / plan_.width];
  add_fault(first, std::move(*fault));
}

void RowBuilder::keep_good_rows(std::size_t count) {
  Chunk& chunk = *chunk_;
  if (faults_.empty()) {
    chunk.count += count;
    return;
  }
  const std::size_t first = chunk.count;
  const std::size_t width = plan_.width;
  for (std::size_t i = 0; i < count; ++i) {
    const Extent extent = chunk.extents[first + i];
    if (faults_[i]) {
      faults_[i]->take_from({&chunk.rows[(first + i) * width], width}, plan_.time_slot);
      chunk.rejected.push_back({chunk.count, extent, std::move(*faults_[i])});
      continue;
    }
    std::memmove(&chunk.rows[chunk.count * width], &chunk.rows[(first + i) * width], width * sizeof(Word));
    chunk.extents[chunk.count++] = extent;
  }
  faults_.clear();
}

}  // namespace weir::detail
