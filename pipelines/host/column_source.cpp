#include "host/column_source.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "host/column_values.hpp"
#include "io/time/epoch.hpp"
#include "query/parse/diagnostics.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kRowsAtOnce = 256;

[[noreturn]] void refuse(const Column& column, const std::string& objection) {
  throw std::invalid_argument("push: the column " + in_quotes(column.name) + " " + objection);
}

void check_digits(const Column& declared, const StreamColumn& given) {
  const std::span<const Int128> values = given.values<Int128>();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!fits_digits(values[i]) && !given.is_null(i))
      refuse(declared, "has more than 38 digits at index " + std::to_string(i));
  }
}

}  // namespace

ColumnSource::ColumnSource(std::vector<Column> columns, std::optional<std::size_t> time_column,
                           Time time_unit) {
  info_.columns = std::move(columns);
  info_.has_clock = time_column.has_value();
  info_.time_column = time_column;
  info_.time_unit = time_unit;
  if (!time_column) return;
  info_.columns[*time_column].nullable = false;
  if (info_.columns[*time_column].type == Type::integer) clock_unit_ = time_unit;
  fault_.column = info_.columns[*time_column].name;
}

void ColumnSource::bind(const InputLayout& layout) {
  layout_ = layout;
  rows_.resize(kRowsAtOnce * layout.width);
}

void ColumnSource::lend(std::span<const StreamColumn> columns) {
  if (columns.size() != info_.columns.size()) {
    throw std::invalid_argument("push: the schema's columns number " + std::to_string(info_.columns.size()) +
                                ", and the batch's " + std::to_string(columns.size()));
  }
  const std::size_t size = columns.front().size();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& declared = info_.columns[i];
    with_value_type(declared.type, [&]<class T>(ValueType<T> value) {
      if (!columns[i].holds<T>())
        refuse(declared, "is a " + name_of(declared.type) + ", so it takes " + value.name);
    });
    if (columns[i].size() != size)
      refuse(declared,
             "has size " + std::to_string(columns[i].size()) + ", and the first " + std::to_string(size));
    if (const std::size_t flags = columns[i].nulls().size(); flags != 0 && flags != size)
      refuse(declared, "has size " + std::to_string(size) + ", and its nulls " + std::to_string(flags));
    if (columns[i].holds<Int128>()) check_digits(declared, columns[i]);
  }
  lent_ = columns;
  size_ = size;
  next_ = 0;
}

Batch ColumnSource::read(Deadline /*deadline*/) {
  if (const auto clock = std::exchange(clock_, std::nullopt)) return {Step::clock, nullptr, 0, *clock};
  if (next_ == size_) return {Step::idle};

  const std::size_t good = count_with_times(std::min(kRowsAtOnce, size_ - next_));
  text_.clear();
  for (std::size_t i = 0; i < good; ++i) clear_nulls(&rows_[i * layout_.width], layout_.width);
  for (std::size_t column = 0; column < lent_.size(); ++column) fill(column, layout_.columns[column], good);
  if (info_.time_column) fill(*info_.time_column, layout_.time, good);
  for (std::size_t i = 0; clock_unit_ != 1 && layout_.time != kNoSlot && i < good; ++i)
    rows_[i * layout_.width + layout_.time] *= static_cast<Word>(clock_unit_);

  const Batch batch = good == 0 ? Batch{Step::bad_row, nullptr, 1} : Batch{Step::rows, rows_.data(), good};
  before_batch_ = std::exchange(given_, given_ + batch.count);
  next_ += batch.count;
  return batch;
}

std::size_t ColumnSource::count_with_times(std::size_t most) {
  if (!info_.time_column) return most;
  const StreamColumn& clock = lent_[*info_.time_column];
  if (!clock.nulls().empty()) {
    const auto nulls = clock.nulls().subspan(next_, most);
    most = static_cast<std::size_t>(std::ranges::find_if(nulls, std::identity{}) - nulls.begin());
  }
  if (most == 0) fault_.cause = "the time is null";
  if (most == 0 || clock_unit_ == 1) return most;
  const auto times = clock.values<std::int64_t>().subspan(next_, most);
  const auto fits = [this](std::int64_t time) { return is_event_time(Int128{time} * clock_unit_); };
  fault_.cause = "the time is outside the years 1678 to 2261";
  return static_cast<std::size_t>(std::ranges::find_if_not(times, fits) - times.begin());
}

void ColumnSource::fill(std::size_t column, Slot slot, std::size_t count) {
  if (slot == kNoSlot) return;
  const StreamColumn lent = lent_[column];
  const auto to_word = [&]<class T>(T value) -> Word {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return text_.add(value);
    } else if constexpr (std::is_same_v<T, Int128>) {
      return wide_word(value, text_);
    } else if constexpr (std::is_same_v<T, std::uint8_t>) {
      return value != 0 ? 1 : 0;
    } else {
      return word_of(value);
    }
  };
  with_value_type(info_.columns[column].type, [&]<class T>(ValueType<T> /*value*/) {
    const std::span<const T> values = lent.values<T>();
    const std::size_t width = layout_.width;
    Word* row = rows_.data();
    for (std::size_t i = next_, end = next_ + count; i < end; ++i, row += width) {
      if (lent.is_null(i)) {
        set_null(row, slot);
      } else {
        row[slot] = to_word(values[i]);
      }
    }
  });
}

}  // namespace weir::detail
