#include "io/arrow/column_decoder.hpp"

#include <cstring>
#include <limits>
#include <type_traits>

#include "io/time/epoch.hpp"
#include "weir/base/bytes.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {
namespace {

/// Arrow only recommends that its buffers be aligned.
template <class T>
T element(const void* buffer, std::size_t index) noexcept {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof(T), sizeof(T));
  return value;
}

bool bit_at(const void* bitmap, std::size_t index) noexcept {
  return ((element<std::uint8_t>(bitmap, index / 8) >> (index % 8)) & 1U) != 0;
}

/// `put(index, row)` fills the slot from a value that is not null, or returns false. `to` is a copy, so that
/// no store to a row can be thought to change it.
template <class Put>
[[gnu::always_inline]] inline std::size_t for_each_value(const ArrowArray& array, std::size_t first,
                                                         const SlotOfRows to, Put put) {
  const void* const valid = array.null_count == 0 ? nullptr : array.buffers[0];
  first += static_cast<std::size_t>(array.offset);
  Word* row = to.rows;
  std::size_t done = 0;
  if (valid == nullptr) {
#pragma GCC unroll 4
    for (; done < to.count; ++done, row += to.width) {
      if (!put(first + done, row)) break;
    }
    return done;
  }
  for (; done < to.count; ++done, row += to.width) {
    if (!bit_at(valid, first + done)) {
      set_null(row, to.slot);
    } else if (!put(first + done, row)) {
      break;
    }
  }
  return done;
}

template <class T>
std::size_t decode_as_they_are(const ArrowArray& array, std::size_t first, const SlotOfRows& to) {
  return for_each_value(array, first, to, [values = array.buffers[1], slot = to.slot](auto index, Word* row) {
    row[slot] = word_of(std::conditional_t<std::is_integral_v<T>, T, double>{element<T>(values, index)});
    return true;
  });
}

std::size_t decode_integers(const ArrowArray& array, const ArrowLayout& layout, std::size_t first,
                            const SlotOfRows& to) {
  const Time unit = layout.unit;
  const Time least = layout.type == Type::timestamp ? kDawn + 1 : std::numeric_limits<Time>::min();
  const Time most = layout.type == Type::timestamp ? kLastTime : std::numeric_limits<Time>::max();
  if (layout.kind == ArrowLayout::Kind::whole && layout.bytes == 8 && layout.type == Type::integer &&
      unit == 1)
    return decode_as_they_are<std::int64_t>(array, first, to);
  return with_integer_type(layout, [&, values = array.buffers[1], slot = to.slot]<class T>(T) {
    return for_each_value(array, first, to, [=](std::size_t index, Word* row) {
      std::int64_t value = 0;
      if (__builtin_mul_overflow(element<T>(values, index), unit, &value)) return false;
      row[slot] = word_of(value);
      return value >= least && value <= most;
    });
  });
}

std::size_t decode_decimals(const ArrowArray& array, const ArrowLayout& layout, std::size_t first,
                            const SlotOfRows& to, TextBuffer& text) {
  const void* const values = array.buffers[1];
  return for_each_value(array, first, to, [&](std::size_t index, Word* row) {
    const Int128 units = layout.bytes == 4   ? element<std::int32_t>(values, index)
                         : layout.bytes == 8 ? element<std::int64_t>(values, index)
                                             : element<Int128>(values, index * (layout.bytes / 16));
    if (layout.bytes == 32 && element<Int128>(values, 2 * index + 1) != units >> 127U) return false;
    const std::optional<Word> word =
        fits_digits(units) ? word_for_units(layout.type, units, text) : std::nullopt;
    row[to.slot] = word.value_or(0);
    return word.has_value();
  });
}

/// As `short_text`, where eight bytes may be read.
Word short_text_at(const char* bytes, std::size_t size) noexcept {
  return (element<Word>(bytes, 0) & ((Word{1} << (8 * size)) - 1)) << 8U | size << 1U | 1U;
}

constexpr std::size_t kLongestText = std::numeric_limits<std::int32_t>::max();

template <class Offset>
std::size_t decode_offsets(const ArrowArray& array, std::size_t first, const SlotOfRows& to,
                           TextBuffer& text) {
  const void* const offsets = array.buffers[1];
  const auto* const bytes = static_cast<const char*>(array.buffers[2]);
  const std::int64_t end = element<Offset>(offsets, static_cast<std::size_t>(array.offset + array.length));
  return for_each_value(array, first, to, [=, &text, slot = to.slot](std::size_t index, Word* row) {
    const std::int64_t start = element<Offset>(offsets, index);
    const auto size = static_cast<std::size_t>(element<Offset>(offsets, index + 1) - start);
    if (size > kLongestText) return false;
    row[slot] = size <= kShortText && start + 8 <= end ? short_text_at(bytes + start, size)
                                                       : text.add({bytes + start, size});
    return true;
  });
}

/// A view is a size, and then either up to 12 bytes, or 4 of them, the number of a buffer and a place in it.
std::size_t decode_views(const ArrowArray& array, std::size_t first, const SlotOfRows& to, TextBuffer& text) {
  const auto* const views = static_cast<const char*>(array.buffers[1]);
  return for_each_value(array, first, to, [&, views, slot = to.slot](std::size_t index, Word* row) {
    const char* const view = views + index * kViewBytes;
    const std::size_t size = element<std::uint32_t>(view, 0);
    const char* bytes = view + 4;
    if (size > kLongestInView) {
      bytes = static_cast<const char*>(array.buffers[2 + element<std::uint32_t>(view, 2)]) +
              element<std::uint32_t>(view, 3);
    }
    row[slot] = size <= kShortText ? short_text_at(bytes, size) : text.add({bytes, size});
    return true;
  });
}

std::size_t decode_values(const ArrowArray& array, const ArrowLayout& layout, std::size_t first,
                          const SlotOfRows& to, TextBuffer& text) {
  switch (layout.kind) {
    case ArrowLayout::Kind::whole:
    case ArrowLayout::Kind::natural: return decode_integers(array, layout, first, to);
    case ArrowLayout::Kind::real:
      return layout.bytes == 4 ? decode_as_they_are<float>(array, first, to)
                               : decode_as_they_are<double>(array, first, to);
    case ArrowLayout::Kind::decimal: return decode_decimals(array, layout, first, to, text);
    case ArrowLayout::Kind::offsets:
      return layout.bytes == 4 ? decode_offsets<std::int32_t>(array, first, to, text)
                               : decode_offsets<std::int64_t>(array, first, to, text);
    case ArrowLayout::Kind::views: return decode_views(array, first, to, text);
    case ArrowLayout::Kind::bits:
      return for_each_value(array, first, to, [&](std::size_t index, Word* row) {
        row[to.slot] = bit_at(array.buffers[1], index) ? 1 : 0;
        return true;
      });
    case ArrowLayout::Kind::nulls: break;
  }
  for (std::size_t i = 0; i < to.count; ++i) set_null(to.rows + i * to.width, to.slot);
  return to.count;
}

}  // namespace

ColumnDecoder::ColumnDecoder(const ArrowSlice& slice)
    : array_(slice.array), start_(slice.start), layout_(layout_of(slice.form->format).value()) {
  if (!slice.form->is_dictionary()) return;
  indices_ = layout_of(slice.form->index_format).value();
  entries_.resize(static_cast<std::size_t>(array_->dictionary->length));
}

std::size_t ColumnDecoder::decode(std::size_t first, const SlotOfRows& to, TextBuffer& text) {
  if (to.count == 0) return 0;  // An empty array need have no buffers.
  has_bad_index_ = false;
  prefetch(start_ + first + to.count, to.count);
  return indices_ ? decode_indices(start_ + first, to, entry_text_)
                  : decode_values(*array_, layout_, start_ + first, to, text);
}

/// Columns take turns too quickly for the CPU to see that each is read in order.
void ColumnDecoder::prefetch(std::size_t first, std::size_t count) const noexcept {
  const auto bytes = static_cast<std::size_t>(indices_ ? indices_->bytes : layout_.bytes);
  if (bytes == 0 || first + count > static_cast<std::size_t>(array_->length)) return;
  const char* const start = static_cast<const char*>(array_->buffers[1]) + (array_->offset + first) * bytes;
  for (std::size_t at = 0; at < count * bytes; at += kCacheLine) __builtin_prefetch(start + at, 0, 2);
}

std::size_t ColumnDecoder::decode_indices(std::size_t first, const SlotOfRows& to, TextBuffer& text) {
  const std::span<Word> entries = entries_;
  const auto look_up = [&](std::size_t entry, Word* row) {
    has_bad_index_ = entry >= entries.size();
    if (has_bad_index_ || decode_values(*array_->dictionary, layout_, entry, {row, 0, to.slot, 1}, text) == 0)
      return false;
    entries[entry] = row[to.slot];
    return true;
  };
  return with_integer_type(indices_.value(), [&, indices = array_->buffers[1], slot = to.slot]<class T>(T) {
    return for_each_value(*array_, first, to, [=](std::size_t index, Word* row) {
      const auto entry =
          static_cast<std::size_t>(element<T>(indices, index));  // NOLINT(*-signed-char-misuse)
      if (entry >= entries.size() || entries[entry] == 0) [[unlikely]]
        return look_up(entry, row);
      row[slot] = entries[entry];
      return true;
    });
  });
}

std::string ColumnDecoder::objection() const {
  if (has_bad_index_) return "the value is not in its dictionary";
  if (layout_.type == Type::timestamp) return "the time is outside the years 1678 to 2261";
  if (layout_.type == Type::text) return "the text is longer than 2 GiB";
  return "the value is too large for a " + name_of(layout_.type);
}

}  // namespace weir::detail
