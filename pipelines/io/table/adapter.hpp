// A source that stands in front of another and changes one thing about it.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "io/table/source.hpp"
#include "weir/base/codec.hpp"

namespace weir::detail {

class Adapter : public Source {
 public:
  explicit Adapter(std::unique_ptr<Source> inner) noexcept : inner_(std::move(inner)) {}

  [[nodiscard]] const SourceInfo& info() const override { return inner_->info(); }
  void settle(const Suits& suits) override { inner_->settle(suits); }
  void bind(const InputLayout& layout) override {
    layout_ = layout;
    inner_->bind(layout);
  }
  [[nodiscard]] Origin origin(std::size_t index) const override { return inner_->origin(first_ + index); }
  [[nodiscard]] std::string raw(std::size_t index) const override { return inner_->raw(first_ + index); }
  [[nodiscard]] std::optional<std::string_view> spelled(std::size_t index) const override {
    return inner_->spelled(first_ + index);
  }
  [[nodiscard]] std::size_t input_of(std::size_t index) const override {
    return inner_->input_of(first_ + index);
  }
  [[nodiscard]] const Fault& fault() const override { return inner_->fault(); }
  [[nodiscard]] Progress progress() const override { return inner_->progress(); }
  [[nodiscard]] Omissions omissions() const override { return inner_->omissions(); }
  [[nodiscard]] Backlog backlog() const override { return inner_->backlog(); }
  [[nodiscard]] std::optional<Incomplete> stop_mode() const override { return inner_->stop_mode(); }
  void save(Saver& saver, std::size_t unread) const override { inner_->save(saver, unread + rest_.count); }
  void load(Loader& saved) override { inner_->load(saved); }

 protected:
  // An adapter may give out the inner source's batch in parts.

  /// What is left of that batch, or else the next one.
  Batch peek(Deadline deadline) {
    if (rest_.count == 0) {
      rest_ = inner_->read(deadline);
      if (rest_.step == Step::bad_row) rest_.count = 0;
      first_ = next_ = 0;
    }
    return rest_;
  }

  /// The first `count` rows of what `peek` showed.
  Batch take(std::size_t count) noexcept {
    const Batch part{Step::rows, rest_.rows, count};
    first_ = std::exchange(next_, next_ + count);
    rest_.rows += count * layout_.width;
    rest_.count -= count;
    return part;
  }

  [[nodiscard]] Time time_at(const Batch& batch, std::size_t index) const noexcept {
    return integer_of(batch.rows[index * layout_.width + layout_.time]);
  }

  std::unique_ptr<Source> inner_;
  InputLayout layout_;

 private:
  Batch rest_;
  std::size_t first_ = 0;
  std::size_t next_ = 0;
};

}  // namespace weir::detail
