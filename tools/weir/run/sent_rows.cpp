#include "run/sent_rows.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "console.hpp"
#include "state/saved_types.hpp"

namespace weir::cli {
namespace {

constexpr std::uint64_t kNull = 0;
constexpr std::uint64_t kValue = 1;
constexpr std::uint64_t kUnlike = 2;

std::optional<Word> as_integer(double real) {
  if (!(real >= -0x1p63 && real < 0x1p63)) return std::nullopt;
  const auto integer = static_cast<std::int64_t>(real);
  return static_cast<double>(integer) == real ? std::optional{word_of(integer)} : std::nullopt;
}

template <class Number>
Word number_in(std::string_view text) {
  Number number{};
  std::from_chars(text.data(), text.data() + text.size(), number);
  return word_of(number);
}

/// The value of that type which is written exactly as `text`.
std::optional<Word> spelled(Type type, std::string_view text) {
  if (type == Type::timestamp || type.is_decimal()) return std::nullopt;
  const Word value = type == Type::integer ? number_in<std::int64_t>(text)
                     : type == Type::real  ? number_in<double>(text)
                                           : Word{text == "true"};
  return value_text(type, value, {}) == text ? std::optional{value} : std::nullopt;
}

}  // namespace

void SentRows::begin(const std::vector<OutputColumn>& columns, const OutputStyle& style) {
  if (trail_.items() > trail_.length()) stretches_.push_back({trail_.items(), columns_});
  trail_.retrace();
  columns_ = columns;
  style_ = style;
  for (const OutputColumn& column : columns) trail_.add(column.name);
  trail_.add(style.time.iso ? 0 : word_of(style.time.unit));
}

bool SentRows::add(const OutputRow& row) {
  const bool is_new = !trail_.is_retracing();
  const std::vector<OutputColumn>& sent =
      is_new ? columns_ : std::ranges::upper_bound(stretches_, trail_.items(), {}, &Stretch::end)->columns;
  if (sent.size() != columns_.size()) diverge();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const OutputColumn& column = columns_[i];
    if (is_null(row.words, column.slot)) {
      trail_.add(kNull);
    } else if (sent[i].type == column.type) [[likely]] {
      add_value(column.type, row.words[column.slot]);
    } else {
      add_value_as(sent[i].type, column.type, row.words[column.slot]);
    }
  }
  if (style_.meta) {
    trail_.add(word_of(row.time));
    trail_.add(Word{row.partial} << 1U | Word{row.op == Op::remove});
  }
  if (!trail_.end_item()) diverge();
  return is_new;
}

void SentRows::add_value(Type type, const Word& value) {
  trail_.add(kValue);
  if (type.may_point() && is_long_text(value)) return trail_.add(text_of(value));
  trail_.add(value);
}

void SentRows::add_value_as(Type sent, Type type, const Word& value) {
  std::optional<Word> before;
  if (sent == Type::integer && type == Type::real) before = as_integer(real_of(value));
  if (type == Type::text && style_.format != OutputFormat::jsonl) before = spelled(sent, text_of(value));
  if (before) return add_value(sent, *before);
  trail_.add(kUnlike);
}

void SentRows::check_complete() const {
  if (trail_.is_retracing()) diverge();
}

void SentRows::save(Saver& saver) const {
  std::vector<Stretch> stretches = stretches_;
  if (trail_.items() > trail_.length()) {
    const bool goes_on = !stretches.empty() && std::ranges::equal(stretches.back().columns, columns_, {},
                                                                  &OutputColumn::type, &OutputColumn::type);
    if (goes_on) stretches.pop_back();
    stretches.push_back({trail_.items(), columns_});
  }
  trail_.save(saver);
  saver.put(stretches.size());
  for (const auto& [end, columns] : stretches) {
    saver.put(end, columns.size());
    for (const OutputColumn& column : columns) save_type(saver, column.type);
  }
}

void SentRows::load(Loader& saved, const std::vector<OutputColumn>& columns, const OutputStyle& style) {
  trail_.load(saved);
  stretches_.resize(saved.count());
  for (Stretch& stretch : stretches_) {
    saved.read(stretch.end);
    stretch.columns.resize(saved.count());
    for (OutputColumn& column : stretch.columns) column.type = load_type(saved);
  }
  Loader::require(std::ranges::is_sorted(stretches_, {}, &Stretch::end) &&
                  trail_.length() <= (stretches_.empty() ? 0 : stretches_.back().end));
  columns_ = columns;
  style_ = style;
}

void SentRows::diverge() const { throw Diverged(counted(trail_.length(), "row")); }

}  // namespace weir::cli
