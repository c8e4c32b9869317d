// A program on core's runtime.
#pragma once

#include <memory>

#include "query/row_engine.hpp"
#include "rows/row_keys.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

/// The room that each place has for long text on its way to or from the windows, and their count of
/// allocations beyond it.
class PassingText {
 public:
  explicit PassingText(const Options& options);

  [[nodiscard]] TextReserve reserve() const noexcept { return {bytes_, grown_.get()}; }
  [[nodiscard]] std::uint64_t grown() const noexcept { return grown_->load(std::memory_order::relaxed); }

 private:
  std::size_t bytes_;
  std::shared_ptr<std::atomic<std::uint64_t>> grown_;
};

/// With `system_clock`, the engine stamps the rows, and their time slot is not read. With `saved`, it goes on
/// from the record that `save_row_feed` put there.
std::unique_ptr<Feed<RowRef>> make_row_feed(std::shared_ptr<const Program> program, const Options& options,
                                            const PassingText& text, RowSinks sinks, bool system_clock,
                                            Loader* saved);

void save_row_feed(Saver& saver, const Program& program, AnyFeed& feed);

}  // namespace weir::detail
