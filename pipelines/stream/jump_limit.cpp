#include <algorithm>

#include "stream/adapter.hpp"

namespace weir::detail {
namespace {

class JumpLimit final : public Adapter {
 public:
  JumpLimit(std::unique_ptr<Source> inner, Time max_jump, std::string option)
      : Adapter(std::move(inner)), max_jump_(max_jump), option_(std::move(option)) {}

  Batch read(Deadline deadline) override {
    jump_.reset();
    const Batch batch = last_ = peek(deadline);
    clock_before_ = clock_;
    if (batch.step == Step::clock) clock_ = std::max(clock_, batch.clock);
    if (batch.step != Step::rows) return batch;

    std::size_t good = 0;
    for (; good < batch.count; ++good) {
      const Time time = time_at(batch, good);
      if (jumps_too_far(clock_, time, max_jump_)) break;
      clock_ = std::max(clock_, time);
    }
    if (good > 0) return last_ = take(good);

    const Batch bad{Step::bad_row, take(1).rows, 1};
    const std::vector<NamedInput>& inputs = info().inputs.all;
    const auto column = inputs.empty() ? info().time_column : inputs[input_of(0)].time_column;
    jump_ =
        Fault{column ? info().columns[*column].name : "",
              "it would move the clock by " + duration_text(saturate(Int128{time_at(batch, 0)} - clock_)) +
                  ", which is over " + option_ + " " + duration_text(max_jump_),
              {}};
    return last_ = bad;
  }

  [[nodiscard]] const Fault& fault() const override { return jump_ ? *jump_ : inner_->fault(); }

  void save(Saver& saver, std::size_t unread) const override {
    Time clock = unread == 0 ? clock_ : clock_before_;
    for (std::size_t i = 0; unread > 0 && i + unread < last_.count; ++i)
      clock = std::max(clock, time_at(last_, i));
    saver.put(clock);
    Adapter::save(saver, unread);
  }

  void load(Loader& saved) override {
    saved.read(clock_);
    Adapter::load(saved);
  }

 private:
  Time max_jump_;
  std::string option_;
  Time clock_ = kDawn;
  Batch last_;
  Time clock_before_ = kDawn;  // That batch.
  std::optional<Fault> jump_;
};

}  // namespace

std::unique_ptr<Source> with_jump_limit(std::unique_ptr<Source> source, Time max_jump, std::string option) {
  return std::make_unique<JumpLimit>(std::move(source), max_jump, std::move(option));
}

}  // namespace weir::detail
