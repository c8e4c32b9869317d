// Core's operators behind one interface, so that the runtime is compiled once for all queries.
#pragma once

#include <memory>

#include "query/run/row_shape.hpp"
#include "weir/operators/drive.hpp"

namespace weir::detail {

/// The operations are those of the Operator concept.
class AnyOperator {
 public:
  virtual ~AnyOperator() = default;

  virtual void begin(Time start, RowOutput& out) = 0;
  virtual void event(RowRef event, Time time, Stamp stamp, RowOutput& out) = 0;
  virtual void events(EventRun<RowRef>& run, RowOutput& out) = 0;
  virtual void advance(Time clock, RowOutput& out) = 0;
  virtual void flush(Time clock, RowOutput& out) = 0;
  virtual void collect(std::vector<HeldEvent>& held) const = 0;
  virtual void save(Saver& saver) = 0;
  virtual void load(const Resuming& from) = 0;
  [[nodiscard]] virtual Time next_due() const noexcept = 0;
  [[nodiscard]] virtual std::uint64_t keys() const noexcept = 0;
};

template <class Op>
class ErasedOperator final : public AnyOperator {
 public:
  explicit ErasedOperator(const auto& make) : op_(make()) {}

  void begin(Time start, RowOutput& out) override { op_.begin(start, out); }
  void event(RowRef event, Time time, Stamp stamp, RowOutput& out) override {
    take_event(op_, event, time, stamp, out);
  }
  void events(EventRun<RowRef>& run, RowOutput& out) override { take_events(op_, run, out); }
  void advance(Time clock, RowOutput& out) override { op_.advance(clock, out); }
  void flush(Time clock, RowOutput& out) override { op_.flush(clock, out); }
  void collect(std::vector<HeldEvent>& held) const override { op_.collect(held); }
  void save(Saver& saver) override { op_.save(saver); }
  void load(const Resuming& from) override { op_.load(from); }
  [[nodiscard]] Time next_due() const noexcept override { return op_.next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept override { return op_.keys(); }

 private:
  Op op_;
};

/// For an operator that does something about a slot of times before another takes the events.
class WrappedOperator : public AnyOperator {
 public:
  WrappedOperator(std::unique_ptr<AnyOperator> op, Slot time) noexcept : op_(std::move(op)), time_(time) {}

  void begin(Time start, RowOutput& out) final { op_->begin(start, out); }
  void advance(Time clock, RowOutput& out) final { op_->advance(clock, out); }
  void flush(Time clock, RowOutput& out) final { op_->flush(clock, out); }
  void collect(std::vector<HeldEvent>& held) const final { op_->collect(held); }
  void save(Saver& saver) final { op_->save(saver); }
  void load(const Resuming& from) final { op_->load(from); }
  [[nodiscard]] Time next_due() const noexcept final { return op_->next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept final { return op_->keys(); }

 protected:
  std::unique_ptr<AnyOperator> op_;
  Slot time_;
};

/// Writes the time that the feed gave each event into its row, where aggregates can read it.
std::unique_ptr<AnyOperator> with_times_in_rows(std::unique_ptr<AnyOperator> op, Slot time);

/// `make` gives the operator, which cannot be moved.
std::unique_ptr<AnyOperator> erase_operator(const auto& make) {
  return std::make_unique<ErasedOperator<decltype(make())>>(make);
}

/// What one worker's operator is made of.
struct OperatorParts {
  const Stage& stage;
  Arena& arena;
  Capacity capacity;
  TextReserve text;
  std::function<void()> unseen_rows;

  [[nodiscard]] RowShape shape() const { return {stage, text, unseen_rows}; }
};

// Each of these has its own file, to keep the compiler's work in small pieces.
std::unique_ptr<AnyOperator> make_function_operator(const OperatorParts& parts);
std::unique_ptr<AnyOperator> make_aggregating_operator(const OperatorParts& parts);
std::unique_ptr<AnyOperator> make_slot_operator(const OperatorParts& parts);
std::unique_ptr<AnyOperator> make_linked_operator(const OperatorParts& parts);
std::unique_ptr<AnyOperator> make_early_operator(const OperatorParts& parts);
std::unique_ptr<AnyOperator> make_final_operator(const OperatorParts& parts);
std::unique_ptr<AnyOperator> make_join_operator(const OperatorParts& parts);
std::unique_ptr<AnyOperator> make_over_operator(const OperatorParts& parts);
std::unique_ptr<AnyOperator> make_sort_operator(const OperatorParts& parts);

}  // namespace weir::detail
