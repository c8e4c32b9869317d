#include "io/capture/spelled_converter.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/swar.hpp"
#include "io/table/quick_decimal.hpp"
#include "io/time/epoch.hpp"

namespace weir::detail {
namespace {

// Each shortcut does what CellConverter would for the values that make up nearly all input, without spelling
// them first, and returns false for the rest.

struct IntegerShortcut {
  Slot slot;

  bool operator()(StoredValue value, Word* row) const noexcept {
    row[slot] = value.word;
    return value.form.shape() == 0;
  }
};

/// Correctly rounded, for more digits than a double holds. Programs that print doubles in full write many.
[[gnu::noinline]] double real_of_many_digits(StoredValue number) noexcept {
  std::array<char, 32> text{};
  constexpr std::size_t kLongestInteger = 20;
  char* end = std::to_chars(text.data(), text.data() + kLongestInteger, integer_of(number.word)).ptr;
  *end++ = 'e';
  end = std::to_chars(end, text.data() + text.size(), -integer_of(number.form.shape())).ptr;
  double real = 0;
  std::from_chars(text.data(), end, real);
  return real;
}

struct RealShortcut {
  Slot slot;

  bool operator()(StoredValue value, Word* row) const noexcept {
    constexpr Word kExactBelow = Word{1} << 53U;
    if (!value.form.is_number()) return false;
    if (value.word + kExactBelow >= 2 * kExactBelow) [[unlikely]] {
      row[slot] = word_of(real_of_many_digits(value));
      return true;
    }
    // Correctly rounded: both numbers are exact as doubles, so only the division rounds.
    const auto power = static_cast<double>(integer_of(swar::kPowersOfTen[value.form.shape()]));
    row[slot] = word_of(static_cast<double>(integer_of(value.word)) / power);
    return true;
  }
};

struct DecimalShortcut {
  Slot slot;
  QuickDecimal decimal;

  bool operator()(StoredValue value, Word* row) const noexcept {
    return value.form.is_number() && decimal.store(integer_of(value.word), value.form.shape(), row[slot]);
  }
};

template <class Number>
struct ClockShortcut {
  Number number;
  Slot time_slot;
  Time unit;
  Time least;
  Time most;

  bool operator()(StoredValue value, Word* row) const noexcept {
    if (!number(value, row)) return false;
    const auto power = integer_of(swar::kPowersOfTen[value.form.shape()]);
    if (power > 1 && unit % power != 0) return false;
    const Int128 time = Int128{integer_of(value.word)} * (power > 1 ? unit / power : unit);
    row[time_slot] = static_cast<Word>(time);
    return time >= least && time <= most;
  }
};

struct TextShortcut {
  Slot slot;
  const Word* texts;
  std::size_t mask;

  bool operator()(StoredValue value, Word* row) const noexcept {
    row[slot] = texts[value.word & mask];
    return value.form.is_in_dictionary();
  }
};

struct TimestampShortcut {
  Slot slot;
  Slot time_slot;  // `slot` again if this is not the clock.
  const DictionaryView* dictionary;
  const TimeParser* times;

  bool operator()(StoredValue value, Word* row) const {
    std::optional<Time> time;
    if (value.form.shape() == Form::kTime && is_event_time(integer_of(value.word)))
      time = integer_of(value.word);
    if (value.form.shape() == Form::kText) time = times->parse(dictionary->at(value.word));
    if (time) row[slot] = row[time_slot] = word_of(*time);
    return time.has_value();
  }
};

}  // namespace

SpelledConverter::SpelledConverter(const InputConversion& conversion, const SpelledBlock& block)
    : plan_(conversion), block_(block), converter_(conversion) {
  for (const ColumnBinding& binding : plan_.bindings) bound_.push_back({&binding});
  only_nulls_.forms = Packed(Form::kNull);
}

void SpelledConverter::start_block() {
  if (announced_ < block_.announced().size()) find_columns();
  block_text_.clear();
  for (BoundColumn& bound : bound_) {
    if (bound.binding->type != Type::text) continue;
    values_of(bound).dictionary.load(bound.dictionary, block_text_);
  }
}

const SpelledValues& SpelledConverter::values_of(const BoundColumn& bound) const {
  const SpelledValues* values = block_.values_of(bound.column);
  return values != nullptr ? *values : only_nulls_;
}

/// A key that was taken on trust may come in another letter case.
void SpelledConverter::find_columns() {
  const std::span fresh =
      std::span(block_.announced()).subspan(std::exchange(announced_, block_.announced().size()));
  std::vector<bool> is_bound(block_.columns().size());
  for (BoundColumn& bound : bound_) {
    const std::string& name = plan_.fields[bound.binding->field];
    if (const std::size_t exact = block_.find_column(name); exact != SpelledBlock::kNone)
      bound.column = exact;
    for (auto column = fresh.begin(); bound.column == SpelledBlock::kNone && column != fresh.end();
         ++column) {
      if (same_but_for_case(block_.columns()[*column].name, name)) bound.column = *column;
    }
    if (bound.column != SpelledBlock::kNone) is_bound[bound.column] = true;
  }
  for (const std::size_t column : fresh) {
    if (!left_out_ && !is_bound[column] && !block_.columns()[column].is_object)
      left_out_ = block_.columns()[column].name;
  }
}

void SpelledConverter::convert(std::size_t first, std::size_t count, Word* rows) {
  faults_.clear();
  row_text_.clear();
  forms_.resize(count);
  for (const Slot slot : plan_.always_null) {
    for (std::size_t i = 0; i < count; ++i) set_null(rows + i * plan_.width, slot);
  }
  for (const BoundColumn& bound : bound_) convert_column(bound, {first, count, rows});
}

void SpelledConverter::convert_column(const BoundColumn& bound, Rows rows) {
  const ColumnBinding& binding = *bound.binding;
  if (binding.is_time_of_day) return;
  const SpelledValues& values = values_of(bound);
  const Slot slot = binding.slot;
  const Slot time_slot = binding.is_clock ? plan_.time_slot : slot;
  const auto convert_with = [&](auto shortcut) { convert_values(binding, values, rows, shortcut); };
  const auto convert_numbers = [&]<class Number>(Number number) {
    binding.is_clock ? convert_with(ClockShortcut<Number>{number, time_slot, plan_.time_unit,
                                                          plan_.least_sure_time(), plan_.most_sure_time()})
                     : convert_with(number);
  };
  const auto no_shortcut = [](StoredValue, Word*) { return false; };
  if (plan_.rewrites.any() || binding.marks.are_unusual()) return convert_with(no_shortcut);
  switch (binding.type.kind) {
    case TypeKind::integer: return convert_numbers(IntegerShortcut{slot});
    case TypeKind::real: return convert_numbers(RealShortcut{slot});
    case TypeKind::decimal:
    case TypeKind::wide_decimal: return convert_numbers(DecimalShortcut{slot, QuickDecimal(binding.type)});
    case TypeKind::text:
      return convert_with(TextShortcut{slot, bound.dictionary.data(), bound.dictionary.size() - 1});
    case TypeKind::timestamp:
      return convert_with(TimestampShortcut{slot, time_slot, &values.dictionary, &plan_.times});
    case TypeKind::boolean: return convert_with(no_shortcut);
  }
}

template <class Shortcut>
void SpelledConverter::convert_values(const ColumnBinding& binding, const SpelledValues& values, Rows rows,
                                      Shortcut shortcut) {
  std::uint16_t* const forms = forms_.data();
  values.forms.for_each(rows.first, rows.count,
                        [forms](std::size_t i, Word form) { forms[i] = static_cast<std::uint16_t>(form); });
  values.words.for_each(
      rows.first, rows.count,
      [&, forms, shortcut, out = rows.words, width = plan_.width](std::size_t i, Word word) {
        if (!shortcut({Form(forms[i]), word}, out + i * width)) [[unlikely]]
          convert_unusual(binding, values, rows, i);
      });
}

[[gnu::noinline]] void SpelledConverter::convert_unusual(const ColumnBinding& binding,
                                                         const SpelledValues& values, Rows rows,
                                                         std::size_t index) {
  Word* const row = rows.words + index * plan_.width;
  if (forms_[index] == Form::kNull && !binding.is_clock) return set_null(row, binding.slot);
  const StoredValue value = values.at(rows.first + index);
  const ValueStyle style = value.form.style();
  Cell cell =
      plan_.rewrites.apply(style.cell(values.text_of(value, scratch_)), binding.is_coarse_time, rewritten_);
  if (binding.is_clock && plan_.rewrites.joins_time_of_day) {
    const SpelledValues& times = values_of(bound_.front());
    const StoredValue time = times.at(rows.first + index);
    cell = plan_.rewrites.join(cell, time.form.style().cell(times.text_of(time, time_of_day_)), rewritten_);
  }
  std::optional<Fault> fault = converter_.store(binding, cell, style.decimals, row, row_text_);
  if (!fault) return;
  faults_.resize(rows.count);
  add_fault(faults_[index], std::move(*fault));
}

}  // namespace weir::detail
