#include "io/source/bookmark.hpp"

#include <algorithm>
#include <utility>

#include "io/table/adapter.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

/// Counts steps. A source of text moves the anchor itself, and starts the count again when it does.
class BookmarkedSource final : public Adapter {
 public:
  BookmarkedSource(std::unique_ptr<Source> inner, std::shared_ptr<Bookmark> bookmark)
      : Adapter(std::move(inner)), bookmark_(std::move(bookmark)), to_drop_(bookmark_->steps) {}

  Batch read(Deadline deadline) override {
    while (!bookmark_->is_over) {
      Batch batch = peek(deadline);
      if (batch.step == Step::idle || batch.step == Step::interrupted) return batch;
      if (batch.step == Step::end) {
        bookmark_->is_over = !bookmark_->left_last_line;
        break;
      }
      std::size_t count = batch.step == Step::rows ? batch.count : 1;
      if (to_drop_ > 0) count = std::min<std::size_t>(count, to_drop_);
      if (batch.step == Step::rows) batch = take(count);
      bookmark_->steps_given += count;
      if (to_drop_ == 0) return batch;
      to_drop_ -= count;
      // A record that UNNEST is half through has been recorded already.
      if (to_drop_ == 0 && batch.step != Step::clock) static_cast<void>(spelled(count - 1));
    }
    return {Step::end};
  }

  void save(Saver& /*saver*/, std::size_t unread) const override {
    WEIR_ASSERT(unread <= bookmark_->steps_given);
    bookmark_->steps = bookmark_->steps_given + to_drop_ - unread;
    bookmark_->stored_bytes = std::max(bookmark_->stored_bytes, progress().bytes);
  }

 private:
  std::shared_ptr<Bookmark> bookmark_;
  std::uint64_t to_drop_;
};

}  // namespace

std::unique_ptr<Source> with_bookmark(std::unique_ptr<Source> source, std::shared_ptr<Bookmark> bookmark) {
  if (!bookmark) return source;
  return std::make_unique<BookmarkedSource>(std::move(source), std::move(bookmark));
}

}  // namespace weir::detail
