// The host's events, turned into rows a batch at a time.
#pragma once

#include <exception>

#include "rows/layout.hpp"
#include "weir/query/erased_feed.hpp"
#include "weir/query/fields.hpp"

namespace weir::detail {

class EventRows {
 public:
  static constexpr std::size_t kBatch = 128;

  EventRows(HostFields fields, InputLayout layout);

  [[nodiscard]] std::size_t event_bytes() const noexcept { return fields_.event_bytes; }
  [[nodiscard]] const InputLayout& layout() const noexcept { return layout_; }

  /// At most kBatch events. The rows are valid until the next call. Throws what a field's getter throws.
  Word* convert(const Byte* events, std::size_t count);

 private:
  HostFields fields_;
  InputLayout layout_;
  std::vector<Word> rows_;
  TextBuffer text_;
};

/// A feed of the host's events that can fail by itself, as well as through the feed under it.
template <class Inner>
class FallibleFeed : public FeedOver<Byte, Inner> {
 public:
  using FeedOver<Byte, Inner>::FeedOver;

  [[nodiscard]] bool is_open() const final { return this->inner_->is_open() && !error_; }
  void advance_to(Time time) override {
    if (is_open()) this->inner_->advance_to(time);
  }
  void poll() override {
    if (is_open()) this->inner_->poll();
  }

 protected:
  std::exception_ptr error_;
};

}  // namespace weir::detail
