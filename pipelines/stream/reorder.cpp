#include "stream/reorder.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <stdexcept>
#include <utility>

#include "io/table/adapter.hpp"
#include "stream/disorder.hpp"
#include "stream/record_sorter.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kUsualSortMemory = std::size_t{1} << 30U;
constexpr std::size_t kSortedRowsAtOnce = 512;

/// A step that waits is this, then the row if it is one, then LongTexts. Those are found by their distance
/// in bytes from the start, which is also what the row has in place of an address; 0 is for none.
struct WaitingStep {
  Origin origin{};
  Time time = 0;
  std::uint32_t raw = 0;
  std::uint32_t spelled = 0;
  std::uint32_t fault_column = 0;
  std::uint32_t fault_cause = 0;
  std::uint32_t fault_advice = 0;
  Step step = Step::rows;

  static WaitingStep at(const Word* record) noexcept {
    WaitingStep step;
    std::memcpy(static_cast<void*>(&step), record, sizeof step);
    return step;
  }
};

constexpr std::size_t kStepWords = words_for(sizeof(WaitingStep));

class Reorder final : public Adapter {
 public:
  Reorder(std::unique_ptr<Source> inner, ReorderRules rules)
      : Adapter(std::move(inner)),
        rules_(std::move(rules)),
        sorter_(rules_.memory_limit == 0 ? kUsualSortMemory : rules_.memory_limit) {
    WEIR_ASSERT(info().has_clock && info().inputs.all.empty());
  }

  void bind(const InputLayout& layout) override {
    Adapter::bind(layout);
    for (std::size_t i = 0; i < std::min(layout.columns.size(), info().columns.size()); ++i) {
      if (layout.columns[i] != kNoSlot && info().columns[i].type.may_point())
        pointers_.push_back(layout.columns[i]);
    }
  }

  Batch read(Deadline deadline) override {
    given_.clear();
    starts_.clear();
    for (;;) {
      if (const std::optional<Batch> due = give_due()) return *due;
      if (damage_) std::rethrow_exception(damage_);
      if (has_ended_) return {Step::end};
      const Batch batch = read_inner(deadline);
      switch (batch.step) {
        case Step::rows:
          for (std::size_t i = 0; i < batch.count; ++i) hold_row(batch.rows + i * layout_.width, i);
          break;
        case Step::clock: hold_clock(batch.clock); break;
        case Step::bad_row:
          // A type that is too narrow starts the run again, which had better be soon.
          if (!inner_->fault().time || inner_->fault().wider) return batch;
          hold_bad_row();
          break;
        case Step::end: has_ended_ = true; break;
        case Step::idle:
        case Step::interrupted: return batch;
      }
    }
  }

  [[nodiscard]] Origin origin(std::size_t index) const override {
    return starts_.empty() ? inner_->origin(index) : given(index).origin;
  }
  [[nodiscard]] std::string raw(std::size_t index) const override {
    return starts_.empty() ? inner_->raw(index) : std::string(text_at(index, given(index).raw).value_or(""));
  }
  [[nodiscard]] std::optional<std::string_view> spelled(std::size_t index) const override {
    return starts_.empty() ? inner_->spelled(index) : text_at(index, given(index).spelled);
  }
  [[nodiscard]] std::size_t input_of(std::size_t /*index*/) const override { return 0; }
  [[nodiscard]] const Fault& fault() const override { return starts_.empty() ? inner_->fault() : fault_; }

  [[nodiscard]] Omissions omissions() const override {
    Omissions all = inner_->omissions();
    all.unsorted_rows += disorder_.stragglers;
    all.worst_delay = std::max(all.worst_delay, disorder_.worst_delay);
    all.waiting_rows += sorter_.size() - waiting_clocks_;
    return all;
  }

  void save(Saver& /*saver*/, std::size_t /*unread*/) const override {
    throw std::logic_error("a source that is being sorted cannot be saved");
  }

 private:
  /// Damage ends the input, but the rows before it come first.
  Batch read_inner(Deadline deadline) {
    const auto is_stopped = [this] { return rules_.is_stopped && rules_.is_stopped(); };
    try {
      const Batch batch = is_stopped() ? Batch{Step::end} : inner_->read(deadline);
      return batch.step == Step::interrupted && is_stopped() ? Batch{Step::end} : batch;
    } catch (const InputError&) {
      damage_ = std::current_exception();
      return {Step::end};
    }
  }

  /// The latest time that no longer waits.
  [[nodiscard]] Time passed() const noexcept {
    return rules_.delay ? saturate(Int128{disorder_.latest} - *rules_.delay) : kDawn;
  }

  /// A straggler is sorted as if it had the time that has just passed, so its place does not depend on how
  /// the input was cut into batches.
  void hold(const WaitingStep& step) {
    std::memcpy(record_.data(), static_cast<const void*>(&step), sizeof step);
    if (step.time != kDawn)
      disorder_.add(step.time, step.step == Step::rows ? rules_.delay.value_or(kNever) : kNever);
    sorter_.add(std::max(step.time, passed()), record_);
  }

  WaitingStep start_record(Step kind, Time time, std::size_t index) {
    WaitingStep step{.origin = inner_->origin(index), .time = time, .step = kind};
    record_.resize(kStepWords + (kind == Step::rows ? layout_.width : 0));
    if (rules_.keeps_raw) step.raw = add_text(inner_->raw(index));
    if (const auto spelled = inner_->spelled(index)) step.spelled = add_text(*spelled);
    return step;
  }

  void hold_row(const Word* row, std::size_t index) {
    const WaitingStep step = start_record(Step::rows, integer_of(row[layout_.time]), index);
    std::copy_n(row, layout_.width, &record_[kStepWords]);
    for (const Slot slot : pointers_) {
      if (is_null(row, slot) || !is_long_text(row[slot])) continue;
      const Word distance = add_text(text_of(row[slot]));
      record_[kStepWords + slot] = distance;
    }
    hold(step);
  }

  void hold_bad_row() {
    const Fault& fault = inner_->fault();
    WaitingStep step = start_record(Step::bad_row, fault.time.value_or(kDawn), 0);
    step.fault_column = add_text(fault.column);
    step.fault_cause = add_text(fault.cause);
    step.fault_advice = add_text(fault.advice);
    hold(step);
  }

  void hold_clock(Time time) {
    record_.resize(kStepWords);
    hold({.time = time, .step = Step::clock});
    ++waiting_clocks_;
  }

  std::uint32_t add_text(std::string_view text) {
    const std::size_t at = record_.size();
    record_.resize(at + 1 + words_for(text.size()));
    record_[at] = long_text_header(text.size());
    std::ranges::copy(text, reinterpret_cast<char*>(record_.data() + at + 1));
    return static_cast<std::uint32_t>(at * sizeof(Word));
  }

  std::optional<Batch> give_due() {
    if (!rules_.delay && !has_ended_) return std::nullopt;
    const Time most = has_ended_ ? kNever : passed();
    while (starts_.size() < kSortedRowsAtOnce) {
      const std::span<const Word> record = sorter_.peek(most);
      if (record.empty()) break;
      const WaitingStep step = WaitingStep::at(record.data());
      if (step.step != Step::rows && !starts_.empty()) break;
      starts_.push_back(given_.size());
      given_.insert(given_.end(), record.begin(), record.end());
      sorter_.pop();
      if (step.step != Step::rows) return give_alone(step);
    }
    return starts_.empty() ? std::nullopt : std::optional(give_rows());
  }

  Batch give_alone(const WaitingStep& step) {
    if (step.step == Step::clock) {
      --waiting_clocks_;
      return {Step::clock, nullptr, 0, step.time};
    }
    fault_ = {std::string(text_at(0, step.fault_column).value_or("")),
              std::string(text_at(0, step.fault_cause).value_or("")), std::nullopt, step.time};
    fault_.advice = text_at(0, step.fault_advice).value_or("");
    return {Step::bad_row};
  }

  Batch give_rows() {
    rows_.resize(starts_.size() * layout_.width);
    Word* row = rows_.data();
    for (const std::size_t start : starts_) {
      std::copy_n(&given_[start + kStepWords], layout_.width, row);
      for (const Slot slot : pointers_) {
        if (!is_null(row, slot) && is_long_text(row[slot]))
          row[slot] += reinterpret_cast<Word>(&given_[start]);
      }
      row += layout_.width;
    }
    return {Step::rows, rows_.data(), starts_.size()};
  }

  [[nodiscard]] WaitingStep given(std::size_t index) const {
    return WaitingStep::at(&given_[starts_[index]]);
  }

  [[nodiscard]] std::optional<std::string_view> text_at(std::size_t index, std::uint32_t distance) const {
    if (distance == 0) return std::nullopt;
    const Word address = reinterpret_cast<Word>(&given_[starts_[index]]) + distance;
    return text_of(address);
  }

  ReorderRules rules_;
  std::vector<Slot> pointers_;  // The slots that may hold an address.
  RecordSorter sorter_;
  std::uint64_t waiting_clocks_ = 0;
  Disorder disorder_;
  bool has_ended_ = false;
  std::exception_ptr damage_;
  std::vector<Word> record_;

  // The records of the last batch. There are none if it was passed on as it came.
  std::vector<Word> given_;
  std::vector<std::size_t> starts_;
  std::vector<Word> rows_;
  Fault fault_;
};

}  // namespace

std::unique_ptr<Source> with_reorder(std::unique_ptr<Source> source, ReorderRules rules) {
  return std::make_unique<Reorder>(std::move(source), std::move(rules));
}

}  // namespace weir::detail
