#include "io/arrow/memory_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <system_error>
#include <utility>

#include "io/arrow/arrow_reader.hpp"
#include "io/arrow/column_decoder.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/file_stream.hpp"

namespace weir::detail {
namespace {

/// Shows `see` the values that are not null, for as long as it returns true. False if it did not see all.
bool see_values(const ArrowSlice& slice, std::size_t count, auto see) {
  constexpr std::size_t kAtOnce = 512;
  std::array<Word, 2 * kAtOnce> rows{};
  ColumnDecoder decoder(slice);
  TextBuffer text;
  for (std::size_t first = 0; first < count; first += kAtOnce) {
    const std::size_t size = std::min(kAtOnce, count - first);
    text.clear();
    if (decoder.decode(first, {rows.data(), 2, 1, size}, text) < size) return false;
    for (std::size_t i = 0; i < 2 * size; i += 2) {
      if (rows[i] != 0) {
        rows[i] = 0;
      } else if (!see(rows[i + 1])) {
        return false;
      }
    }
  }
  return true;
}

/// So that results keep the order of the categories, and those that no row has.
std::vector<std::string> categories_in(const ArrowSlice& slice) {
  constexpr std::int64_t kMost = 1 << 16;
  std::vector<std::string> categories;
  const ArrowForm values{slice.form->format};
  const std::optional<ArrowLayout> layout = layout_of(values.format);
  if (!layout || layout->type != Type::text || slice.array->dictionary->length > kMost) return categories;
  see_values({slice.array->dictionary, &values}, static_cast<std::size_t>(slice.array->dictionary->length),
             [&](const Word& word) {
               categories.emplace_back(text_of(word));
               return true;
             });
  return categories;
}

}  // namespace

class MemoryTable::Batches final : public ArrowBatches {
 public:
  Batches(std::shared_ptr<MemoryTable> table, const SourceOptions& options)
      : table_(std::move(table)), fields_(table_->fields()), places_(table_->groups_.size()) {
    auto field = fields_.begin();
    for (const Group& group : table_->groups_) {
      for (std::size_t i = 0; i < group.fields.size(); ++i, ++field) {
        if (field->form.is_dictionary() && !group.batches.empty() && options.uses(field->name))
          field->form.categories = categories_in(group.batches.front().columns[i]);
      }
    }
  }

  [[nodiscard]] const std::vector<ArrowField>& fields() const override { return fields_; }

  Flow next(ArrowBatch& batch, Deadline /*deadline*/) override {
    if (places_.empty()) return Flow::end;
    if (places_.front().batch == table_->groups_.front().batches.size()) {
      std::optional<ArrowBatch> passing = table_->pull();
      if (passing) batch = std::move(*passing);
      return passing ? Flow::data : Flow::end;
    }
    batch = {std::numeric_limits<std::size_t>::max()};
    for (std::size_t i = 0; i < places_.size(); ++i)
      batch.rows = std::min(batch.rows, batch_at(i).rows - places_[i].row);
    for (std::size_t i = 0; i < places_.size(); ++i) {
      Place& place = places_[i];
      for (const ArrowSlice& whole : batch_at(i).columns)
        batch.columns.push_back({whole.array, whole.form, whole.start + place.row});
      place.row += batch.rows;
      if (place.row == batch_at(i).rows) place = {place.batch + 1};
    }
    return Flow::data;
  }

 private:
  struct Place {
    std::size_t batch = 0;
    std::size_t row = 0;
  };

  [[nodiscard]] const ArrowBatch& batch_at(std::size_t group) const {
    return table_->groups_[group].batches[places_[group].batch];
  }

  std::shared_ptr<MemoryTable> table_;
  std::vector<ArrowField> fields_;
  std::vector<Place> places_;  // By group.
};

ArrowBatch MemoryTable::Group::batch_of(Released<ArrowArray> array) const {
  if (is_struct) return detail::batch_of(std::move(array), fields);
  const auto owner =
      std::make_shared<std::pair<Released<ArrowArray>, ArrowForm>>(std::move(array), fields.front().form);
  return {static_cast<std::size_t>(owner->first.length), {{&owner->first, &owner->second}}, owner};
}

void MemoryTable::add_group(const ArrowSchema& schema, const std::optional<std::string>& column) {
  while (load_more()) {
  }
  if (!column && std::string_view(schema.format) != "+s")
    throw InputError(name_ + " is one column and not a table; put it in a dict, under its name");
  groups_.push_back(
      {column ? std::vector<ArrowField>{{*column, field_of(schema).form}} : fields_of(schema), !column});
}

void MemoryTable::add(Released<ArrowArrayStream> stream, const std::optional<std::string>& column) {
  Released<ArrowSchema> schema;
  check(stream, stream.get_schema(&stream, &schema));
  add_group(schema, column);
  stream_ = std::move(stream);
}

void MemoryTable::add(const ArrowSchema& schema, Released<ArrowArray> array,
                      const std::optional<std::string>& column) {
  add_group(schema, column);
  if (array.length > 0) groups_.back().batches.push_back(groups_.back().batch_of(std::move(array)));
}

void MemoryTable::check(ArrowArrayStream& stream, int status) const {
  if (status == 0) return;
  const char* cause = stream.get_last_error(&stream);
  throw InputError("cannot read " + name_ + ": " +
                   (cause != nullptr ? cause : std::generic_category().message(status)));
}

/// Never an empty one.
std::optional<ArrowBatch> MemoryTable::pull() {
  while (stream_.release != nullptr) {
    Released<ArrowArray> array;
    check(stream_, stream_.get_next(&stream_, &array));
    if (array.release == nullptr) {
      stream_ = {};
    } else if (array.length > 0) {
      return groups_.back().batch_of(std::move(array));
    }
  }
  return std::nullopt;
}

bool MemoryTable::load_more() {
  std::optional<ArrowBatch> batch = pull();
  if (batch) groups_.back().batches.push_back(std::move(*batch));
  return batch.has_value();
}

std::vector<ArrowField> MemoryTable::fields() const {
  std::vector<ArrowField> fields;
  for (const Group& group : groups_) fields.insert(fields.end(), group.fields.begin(), group.fields.end());
  return fields;
}

void MemoryTable::check_lengths() const {
  const auto length_of = [](const Group& group) {
    std::size_t rows = 0;
    for (const ArrowBatch& batch : group.batches) rows += batch.rows;
    return rows;
  };
  for (const Group& group : groups_) {
    if (length_of(group) == length_of(groups_.front())) continue;
    throw OptionError(name_ + ": the column " + cite(group.fields.at(0).name) + " has length " +
                      std::to_string(length_of(group)) + ", and the first " +
                      std::to_string(length_of(groups_.front())));
  }
}

/// False too where only reading the times can tell.
bool MemoryTable::is_in_order_of(const std::string& column) const {
  for (const Group& group : groups_) {
    std::vector<Column> names;
    names.reserve(group.fields.size());
    for (const ArrowField& field : group.fields) names.push_back({field.name});
    const std::optional<std::size_t> place = find_column(names, column);
    if (!place) continue;
    const std::optional<ArrowLayout> layout = layout_of(group.fields[*place].form.format);
    if (!layout || layout->type.may_point()) return false;
    const auto rises = [&]<class T>(T last) {
      return std::ranges::all_of(group.batches, [&](const ArrowBatch& batch) {
        return see_values(batch.columns[*place], batch.rows, [&last](Word word) {
          return std::exchange(last, std::bit_cast<T>(word)) <= std::bit_cast<T>(word);
        });
      });
    };
    return layout->type == Type::real ? rises(std::numeric_limits<double>::lowest()) : rises(kDawn);
  }
  return false;
}

std::unique_ptr<TypedReader> MemoryTable::read(const SourceOptions& options) {
  const bool must_hold = options.time_column || groups_.size() > 1;
  while ((must_hold || (!groups_.empty() && groups_.back().batches.empty())) && load_more()) {
    if (is_interrupted(options.interrupt_fd)) throw InputError("interrupted while reading " + name_);
  }
  check_lengths();
  SourceInfo info;
  info.format = InputFormat::arrow;
  info.can_reopen = stream_.release == nullptr;
  info.needs_sorting = options.time_column && !is_in_order_of(*options.time_column);
  return read_arrow(std::make_unique<Batches>(shared_from_this(), options), name_, std::move(info), options);
}

}  // namespace weir::detail
