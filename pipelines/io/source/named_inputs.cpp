#include "io/source/named_inputs.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "io/source/merged_source.hpp"
#include "io/table/row_spread.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

std::vector<std::unique_ptr<Source>> sources_of(std::vector<NamedSource>& inputs) {
  std::vector<std::unique_ptr<Source>> sources(inputs.size());
  std::ranges::transform(inputs, sources.begin(), [](NamedSource& input) { return std::move(input.source); });
  return sources;
}

class SideBySide : public MergedSource {
 public:
  SideBySide(std::vector<NamedSource> inputs, const MergeRules& rules)
      : MergedSource(sources_of(inputs), rules) {
    orders_bad_rows_ = true;
    for (NamedSource& input : inputs)
      info_.inputs.all.push_back({.name = std::move(input.name), .is_lookup = input.is_lookup});
    describe();
  }

  [[nodiscard]] const SourceInfo& info() const final { return info_; }

  void settle(const Suits& suits) final {
    Settling settling{suits, info_.columns};
    settle_from(0, settling);
    describe();
  }

  void bind(const InputLayout& layout) override {
    width_ = layout.width;
    std::vector<std::size_t> turns;
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const InputLayout& own =
          spreads_.emplace_back(info_.inputs, i, layout, info_.has_clock && !info_.inputs.all[i].is_lookup)
              .own_layout();
      lanes_[i].width = own.width;
      lanes_[i].time = own.time;
      lanes_[i].source->bind(own);
      if (!is_in_recorded_order(i)) turns.push_back(i);
    }
    std::ranges::stable_partition(turns, [this](std::size_t i) { return info_.inputs.all[i].is_lookup; });
    start(layout.width, turns);
  }

  [[nodiscard]] std::size_t input_of(std::size_t index) const final { return place_of(index).lane; }

  [[nodiscard]] const Fault& fault() const final {
    fault_ = MergedSource::fault();
    if (fault_.wider)
      fault_.wider->name = qualified_name(info_.inputs.all[input_of(0)].name, fault_.wider->name);
    if (!fault_.timeless_row.empty()) {
      const std::vector<Word> own = std::exchange(fault_.timeless_row, std::vector<Word>(width_));
      spreads_[input_of(0)].spread(own.data(), std::array<std::uint32_t, 1>{0}, fault_.timeless_row.data());
    }
    return fault_;
  }

 private:
  struct Settling {
    const Suits& suits;
    std::vector<Column> columns;
    std::size_t tries_left = 16384;
    bool suited = false;
  };

  [[nodiscard]] virtual bool is_in_recorded_order(std::size_t /*lane*/) const { return false; }

  void describe() {
    info_.columns.clear();
    info_.notes.clear();
    info_.can_reopen = true;
    bool has_stream = false;
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const SourceInfo& own = lanes_[i].source->info();
      NamedInput& input = info_.inputs.all[i];
      WEIR_ASSERT(input.is_lookup || !has_stream || own.has_clock == info_.has_clock);
      input.first_column = info_.columns.size();
      input.columns = own.columns.size();
      input.time_unit = own.time_unit;
      if (own.time_column && !input.is_lookup) {
        input.time_column = input.first_column + *own.time_column;
        if (!own.time_unit && own.columns[*own.time_column].type == Type::timestamp) input.time_unit = 1;
      }
      info_.columns.insert(info_.columns.end(), own.columns.begin(), own.columns.end());
      for (const std::string& note : own.notes)
        info_.notes.push_back(input.name.empty() ? note : input.name + ": " + note);
      info_.live |= own.live;
      info_.can_reopen &= own.can_reopen;
      info_.interrupted |= own.interrupted;
      if (input.is_lookup || std::exchange(has_stream, true)) continue;
      info_.format = own.format;
      info_.has_clock = own.has_clock;
      info_.time_unit = own.time_unit;
    }
    info_.inputs.which_column = info_.columns.size();
    info_.columns.push_back(which_column());
  }

  /// For each reading of one input, tries those of the inputs after it, since a join may need both changed.
  void settle_from(std::size_t lane, Settling& settling) {
    if (lane == lanes_.size()) {
      --settling.tries_left;
      settling.suited = settling.suits(settling.columns);
      return;
    }
    Source& source = *lanes_[lane].source;
    const auto own =
        settling.columns.begin() + static_cast<std::ptrdiff_t>(info_.inputs.all[lane].first_column);
    bool was_asked = false;
    const auto suits = [&](const std::vector<Column>& columns) {
      was_asked = true;
      std::ranges::copy(columns, own);
      if (settling.suited) return settling.suits(settling.columns);
      if (settling.tries_left > 0) settle_from(lane + 1, settling);
      return settling.suited;
    };
    source.settle(suits);
    if (!was_asked) suits(source.info().columns);
    std::ranges::copy(source.info().columns, own);
  }

  void clear(Word* rows, std::size_t count) final { std::fill_n(rows, count * width_, Word{0}); }
  void fill(std::size_t index, Word* rows) final {
    spreads_[index].spread(lanes_[index].placed_rows(), lanes_[index].placed_offsets(), rows);
  }

  SourceInfo info_;
  std::size_t width_ = 0;
  std::vector<RowSpread> spreads_;
  mutable Fault fault_;
};

class InRecordedOrder final : public SideBySide {
 public:
  InRecordedOrder(std::vector<NamedSource> inputs, RecordedOrder order)
      : SideBySide(std::move(inputs), {}), order_(std::move(order)) {}

  void bind(const InputLayout& layout) override {
    SideBySide::bind(layout);
    order_.source->bind({kWidth, {kNumber}});
  }

  Batch read(Deadline deadline) override {
    // That is only the lookups that were not recorded.
    if (const Batch batch = SideBySide::read(deadline); batch.step != Step::end) return batch;
    while (!is_full()) {
      if (next_ == numbers_.count) {
        if (placed() > 0) break;
        numbers_ = order_.source->read(deadline);
        next_ = 0;
        if (numbers_.step != Step::rows) return std::exchange(numbers_, {});
      }
      const Word number = number_at(next_);
      if (number >= order_.inputs.size()) fail();
      if (const std::optional<std::size_t> lane = order_.inputs[number]) {
        if (lanes_[*lane].is_spent()) {
          if (placed() > 0) break;
          const Step step = refill(*lane, deadline);
          if (step == Step::end || step == Step::clock) fail();
          if (step == Step::bad_row) ++next_;
          if (step != Step::rows) return {step};
        }
        place(*lane, [&](const Word* /*row*/) {
          const bool goes_on = next_ + 1 < numbers_.count && number_at(next_ + 1) == number;
          next_ += goes_on ? 1 : 0;
          return goes_on;
        });
      }
      ++next_;
    }
    return end_batch();
  }

  [[nodiscard]] std::optional<Incomplete> stop_mode() const override { return order_.source->stop_mode(); }

  void save(Saver& saver, std::size_t unread) const override {
    const bool moved_clock = numbers_.count == 0 && placed() == 0;
    std::size_t first_unread = next_;
    for (std::size_t left = unread; left > 0 && first_unread > 0;) {
      if (order_.inputs[number_at(--first_unread)]) --left;
    }
    order_.source->save(saver, moved_clock ? unread : numbers_.count - first_unread);
    SideBySide::save(saver, moved_clock ? 0 : unread);
  }

 private:
  static constexpr std::size_t kWidth = 2;
  static constexpr Slot kNumber = 1;

  [[nodiscard]] bool is_in_recorded_order(std::size_t lane) const override {
    return std::ranges::count(order_.inputs, std::optional(lane)) > 0;
  }

  [[nodiscard]] Word number_at(std::size_t index) const noexcept {
    return numbers_.rows[index * kWidth + kNumber];
  }

  [[noreturn]] void fail() const {
    const Origin origin = order_.source->origin(next_);
    throw InputError(std::string(origin.file) + ": the capture is damaged: no input has its event " +
                     std::to_string(origin.line));
  }

  RecordedOrder order_;
  Batch numbers_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Source> merge_inputs(std::vector<NamedSource> inputs, const MergeRules& rules,
                                     std::optional<RecordedOrder> order) {
  if (order) return std::make_unique<InRecordedOrder>(std::move(inputs), std::move(*order));
  return std::make_unique<SideBySide>(std::move(inputs), rules);
}

Column which_column() {
  using namespace std::string_literals;
  return {"\0which"s, Type::integer, false};
}

std::string qualified_name(std::string_view input, std::string_view column) {
  return std::string(input) + (input.empty() ? "" : ".") + std::string(column);
}

}  // namespace weir::detail
