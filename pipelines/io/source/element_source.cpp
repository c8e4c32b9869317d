#include "io/source/element_source.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "io/table/element_reader.hpp"

namespace weir::detail {
namespace {

/// What is added lasts until the end of the batch, and through later ones until more is added.
class LingeringText {
 public:
  void start_batch() noexcept { is_fresh_ = false; }
  TextBuffer& buffer() noexcept {
    if (!std::exchange(is_fresh_, true)) {
      std::swap(newer_, older_);
      newer_.clear();
    }
    return newer_;
  }

 private:
  TextBuffer newer_;
  TextBuffer older_;
  bool is_fresh_ = false;
};

class ElementSource final : public Source {
 public:
  ElementSource(std::unique_ptr<Source> records, std::shared_ptr<InputTable> table, std::size_t index)
      : records_(std::move(records)), table_(std::move(table)), index_(index) {}

  [[nodiscard]] const SourceInfo& info() const override { return table_->info(); }
  void settle(const Suits& suits) override { table_->settle(suits); }

  void bind(const InputLayout& layout) override {
    width_ = layout.width;
    InputLayout wide = layout;
    wide.columns.resize(info().columns.size(), kNoSlot);
    for (const Unnesting& unnesting : table_->unnestings()) add_walk(unnesting, wide);
    row_.resize(wide.width);
    rows_.resize(kRowsInBatch * width_);
    time_ = layout.time;

    auto walk = walks_.begin();
    for (const Unnesting& unnesting : table_->unnestings()) add_readers(unnesting, wide, *walk++);
    if (has_element_clock_) wide.time = kNoSlot;
    wide.columns.resize(records_->info().columns.size());
    records_->bind(wide);
  }

  Batch read(Deadline deadline) override {
    places_.clear();
    shows_records_ = false;
    for (Level& level : levels_) level.start_batch();
    while (!is_faulty_ && places_.size() < kRowsInBatch) {
      if (is_in_record_) {
        step();
      } else if (next_ < batch_.count) {
        start_record();
      } else if (!places_.empty()) {
        break;
      } else if (const Batch next = records_->read(deadline); next.step == Step::rows) {
        before_batch_ += std::exchange(batch_, next).count;
        next_ = 0;
      } else {
        shows_records_ = true;
        if (next.step == Step::bad_row) take_fault_of_record();
        return next;
      }
    }
    if (!places_.empty()) return {Step::rows, rows_.data(), places_.size()};
    is_faulty_ = false;
    places_.push_back(fault_place_);
    return {Step::bad_row};
  }

  [[nodiscard]] Origin origin(std::size_t index) const override {
    return records_->origin(shows_records_ ? index : places_[index].record);
  }
  /// Just the element, or each of a long array's would repeat it all.
  [[nodiscard]] std::string raw(std::size_t index) const override {
    if (shows_records_) return records_->raw(index);
    const Place& place = places_[index];
    return place.element.empty() ? records_->raw(place.record) : std::string(place.element);
  }
  [[nodiscard]] std::optional<std::string_view> spelled(std::size_t index) const override {
    if (shows_records_) return records_->spelled(index);
    const std::size_t record = places_[index].record;
    const std::uint64_t number = before_batch_ + record + 1;
    return std::exchange(last_spelled_, number) == number ? std::nullopt : records_->spelled(record);
  }
  [[nodiscard]] const Fault& fault() const override { return fault_; }
  [[nodiscard]] Progress progress() const override { return records_->progress(); }
  [[nodiscard]] Omissions omissions() const override { return records_->omissions(); }
  [[nodiscard]] Backlog backlog() const override { return records_->backlog(); }
  [[nodiscard]] std::optional<Incomplete> stop_mode() const override { return records_->stop_mode(); }

 private:
  static constexpr std::size_t kRowsInBatch = 1024;

  /// One UNNEST at work.
  struct Level {
    void start_batch() noexcept {
      arrays.start_batch();
      values.start_batch();
    }

    std::size_t array_column = 0;
    Slot array = kNoSlot;
    std::unique_ptr<ElementReader> reader{};
    LingeringText arrays{};
    LingeringText values{};
  };
  /// An unnesting: loops within loops, over the levels from `first` up to `end`.
  struct Walk {
    Slot gate;
    std::size_t first;
    std::size_t end;
  };
  struct Place {
    std::size_t record = 0;  // In `batch_`.
    std::string_view element{};
  };

  /// The query may not read an array itself, so this gives it a slot beyond the query's.
  void add_walk(const Unnesting& unnesting, InputLayout& wide) {
    const auto slot_of = [&](std::size_t column) {
      Slot& slot = wide.columns[column];
      return slot != kNoSlot ? slot : slot = add_slot(wide.width);
    };
    const std::size_t first = levels_.size();
    for (const Unnest& unnest : unnesting) {
      // Without it the query does not compile, so whoever binds wants only to see the records.
      if (const auto column = find_column(info().columns, unnest.array))
        levels_.push_back({*column, slot_of(*column)});
      else
        break;
    }
    const auto gate = find_column(info().columns, gate_of(unnesting));
    walks_.push_back({slot_of(gate.value_or(0)), first, levels_.size()});
  }

  void add_readers(const Unnesting& unnesting, const InputLayout& wide, const Walk& walk) {
    for (std::size_t i = walk.first; i < walk.end; ++i) {
      const std::string& name = unnesting[i - walk.first].name;
      InputConversion conversion = table_->conversion(index_, wide, name);
      for (const ColumnBinding& binding : conversion.bindings) {
        has_element_clock_ |= binding.is_clock;
        if (!binding.is_only_clock) element_slots_.push_back(binding.slot);
      }
      levels_[i].reader = std::make_unique<ElementReader>(name, std::move(conversion));
    }
  }

  /// A record that has no array gives no row, and so needs no time.
  void take_fault_of_record() {
    fault_ = records_->fault();
    if (fault_.timeless_row.empty()) return;
    row_ = std::exchange(fault_.timeless_row, {});
    blank_elements();
    const auto gives_nothing = [this](const Walk& walk) {
      return walk.first < walk.end && is_null(row_.data(), levels_[walk.first].array);
    };
    if (std::ranges::all_of(walks_, gives_nothing))
      fault_.timeless_row.assign(row_.data(), row_.data() + width_);
  }

  void start_record() {
    std::copy_n(batch_.rows + next_++ * row_.size(), row_.size(), row_.data());
    is_in_record_ = true;
    has_given_ = false;
    walk_ = open_ = 0;
    blank_elements();
  }

  void blank_elements() noexcept {
    for (const Slot slot : element_slots_) set_null(row_.data(), slot);
    for (const Walk& walk : walks_) row_[walk.gate] = 0;
    if (has_element_clock_) row_[time_] = word_of(kDawn);
  }

  /// Gives at most one row or fault.
  void step() {
    if (walk_ == walks_.size()) {
      is_in_record_ = false;
      if (!has_given_) give({});
      return;
    }
    const Walk& walk = walks_[walk_];
    if (open_ == 0) {
      row_[walk.gate] = 1;
      descend(walk, {});
    } else if (Level& level = levels_[walk.first + open_ - 1]; !level.reader->has_next()) {
      --open_;
    } else if (std::optional<Fault> fault = level.reader->take_next(row_.data(), level.values.buffer())) {
      reject(std::move(*fault), level.reader->text());
    } else {
      descend(walk, level.reader->text());
    }
    if (open_ > 0) return;
    ++walk_;
    blank_elements();
  }

  /// The row has the values of all the open levels.
  void descend(const Walk& walk, std::string_view element) {
    if (walk.first + open_ == walk.end) return give(element);
    Level& level = levels_[walk.first + open_++];
    if (auto objection = level.reader->open(row_.data(), level.array, level.arrays.buffer()))
      reject({info().columns[level.array_column].name, std::move(*objection), std::nullopt}, element);
  }

  void give(std::string_view element) {
    std::copy_n(row_.data(), width_, &rows_[places_.size() * width_]);
    places_.push_back({next_ - 1, element});
    has_given_ = true;
  }

  void reject(Fault fault, std::string_view element) {
    fault_ = std::move(fault);
    if (time_ != kNoSlot) fault_.time = integer_of(row_[time_]);
    fault_place_ = {next_ - 1, element};
    is_faulty_ = has_given_ = true;
  }

  std::unique_ptr<Source> records_;
  std::shared_ptr<InputTable> table_;
  std::size_t index_;

  std::size_t width_ = 0;
  Slot time_ = kNoSlot;
  bool has_element_clock_ = false;
  std::vector<Slot> element_slots_;
  std::deque<Level> levels_;
  std::vector<Walk> walks_;

  Batch batch_;  // Of records.
  std::uint64_t before_batch_ = 0;
  std::size_t next_ = 0;
  bool is_in_record_ = false;
  bool has_given_ = false;
  std::size_t walk_ = 0;
  std::size_t open_ = 0;   // How many of its levels.
  std::vector<Word> row_;  // The record, with the element of each of those.

  std::vector<Word> rows_;
  std::vector<Place> places_;
  bool shows_records_ = false;  // The last batch was no row, and came from `records_` as it was.
  bool is_faulty_ = false;      // `fault_` waits for the rows before it to go.
  Fault fault_;
  Place fault_place_;
  mutable std::uint64_t last_spelled_ = 0;
};

}  // namespace

std::unique_ptr<Source> with_elements(std::unique_ptr<Source> records, std::shared_ptr<InputTable> table,
                                      std::size_t index) {
  if (table->unnestings().empty()) return records;
  return std::make_unique<ElementSource>(std::move(records), std::move(table), index);
}

std::unique_ptr<Source> with_declared_elements(std::unique_ptr<Source> records,
                                               const SourceOptions& options) {
  if (options.unnestings.empty()) return records;
  SurveyedInput input{"", {options, Decimals::point, false}};
  for (const Column& column : records->info().columns) input.survey.add_field(column.name);
  input.survey.complete();
  return with_elements(std::move(records),
                       std::make_shared<InputTable>(SourceInfo{}, std::span(&input, 1), options), 0);
}

}  // namespace weir::detail
