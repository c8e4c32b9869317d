#include "io/source/text_source.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/source/message_stream.hpp"

namespace weir::detail {
namespace {

/// A short JSON record can make a wide row, so wide rows are made from less text at a time.
std::size_t chunk_bytes_for(std::size_t width) {
  constexpr std::size_t kUsualWidth = 64;
  return std::max<std::size_t>(kChunkBytes / std::max<std::size_t>(width / kUsualWidth, 1), 1);
}

}  // namespace

TextSource::TextSource(TextInput input, std::shared_ptr<InputTable> table, std::size_t index,
                       unsigned threads)
    : input_(std::move(input)),
      table_(std::move(table)),
      index_(index),
      threads_(input_.is_live() ? 0 : threads),
      progress_{0, input_.stored_bytes()} {}

Batch TextSource::read(Deadline deadline) {
  if (info().interrupted) return {Step::interrupted};
  rejected_ = nullptr;
  for (;;) {
    if (chunk_ != nullptr) {
      const bool has_rejected = next_rejected_ < chunk_->rejected.size();
      const std::size_t stop = has_rejected ? chunk_->rejected[next_rejected_].rows_before : chunk_->count;
      if (next_row_ < stop) {
        has_given_row_ = true;
        batch_row_ = std::exchange(next_row_, stop);
        return {Step::rows, chunk_->rows.data() + batch_row_ * conversion_->width, stop - batch_row_};
      }
      if (has_rejected) {
        rejected_ = &chunk_->rejected[next_rejected_];
        chunk_->rejected[next_rejected_++].fault.advice = advice_on_edges();
        return {Step::bad_row};
      }
    }
    switch (next_chunk(deadline)) {
      case Flow::data: break;
      case Flow::idle: return {Step::idle};
      case Flow::interrupted: return {Step::interrupted};
      case Flow::end: return {Step::end};
    }
  }
}

Flow TextSource::next_chunk(Deadline deadline) {
  if (ended_) return Flow::end;
  if (chunk_ != nullptr) {
    chunk_line_ += std::exchange(chunk_, nullptr)->line_feeds;
    // The next run must not need messages that have been read, since they may be deleted by then.
    if (input_.messages() != nullptr) {
      input_.bookmark()->anchor.line = chunk_line_;
      input_.bookmark()->steps_given = 0;
    }
  }
  next_row_ = next_rejected_ = counted_lines_ = counted_bytes_ = 0;
  if (!pool_) {
    if (const Flow flow = start_parsing(deadline); flow != Flow::data) return flow;
  }

  Flow flow = Flow::end;
  try {
    flow = pool_->next(chunk_, deadline);
  } catch (const InputError& error) {
    if (input_.messages() != nullptr) throw;
    throw InputError(std::string(error.what()) + "; reading stopped at line " + std::to_string(chunk_line_));
  }
  if (flow == Flow::data) {
    progress_ = chunk_->progress;
    omissions_.add(chunk_->omissions);
    move_anchor();
  }
  if (flow != Flow::end) return flow;
  if (pool_->reader().left_unfinished()) input_.bookmark()->left_last_line = true;
  pool_.reset();
  if (input_.move_on()) return Flow::data;  // With no chunk yet.
  ended_ = true;
  progress_.bytes = std::max(progress_.bytes, progress_.total);
  return flow;
}

Flow TextSource::start_parsing(Deadline deadline) {
  Anchor start;
  if (const Flow flow = input_.find_rows(start, deadline); flow != Flow::data) return flow;
  chunk_line_ = start.line;
  const InputConversion& conversion = conversion_.value();
  ChunkReader reader(input_.rows(), input_.format().make_cutter(), input_.name(),
                     chunk_bytes_for(conversion.width));
  reader.start_at(start);
  if (input_.may_leave_last_line()) reader.leave_unfinished();
  pool_.emplace(std::move(reader), input_.format(), conversion, threads_);
  return Flow::data;
}

void TextSource::move_anchor() {
  Bookmark* bookmark = input_.bookmark();
  if (bookmark == nullptr) return;
  bookmark->anchor = {chunk_->offset, chunk_line_, chunk_->is_in_array};
  bookmark->steps_given = 0;
  bookmark->lacks_line_end = chunk_->lacks_line_end && !input_.is_compressed();
}

/// For a bad row that may be part of a header or a trailer.
std::string TextSource::advice_on_edges() const {
  constexpr std::size_t kMostEdgeLines = 20;
  if (input_.messages() != nullptr || chunk_->rejected.size() - next_rejected_ > kMostEdgeLines) return "";
  if (std::string advice = input_.advice_on_top(origin(0).line); !advice.empty()) return advice;
  if (!has_given_row_) {
    if (input_.has_heading() || chunk_->count == 0 || origin(0).line > kMostEdgeLines) return "";
    const std::string_view above = chunk_->text().substr(0, chunk_->extents.front().begin);
    return "if the rows begin further down, give --skip-lines " +
           std::to_string(chunk_line_ - 1 + std::ranges::count(above, '\n'));
  }
  const bool is_near_end = input_.is_live() ? !input_.is_followed() : progress_.bytes >= progress_.total;
  const bool has_remedy = rejected_->fault.cause.find(" give --") != std::string::npos;
  if (!is_near_end || rejected_->rows_before < chunk_->count || has_remedy) return "";
  std::uint64_t lines = input_.skipped().footer;
  for (std::string_view rest = chunk_->text().substr(rejected_->extent.begin);
       !(rest = trimmed(rest)).empty(); ++lines)
    rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
  return "if a trailer begins here, give --skip-footer " + std::to_string(lines);
}

Omissions TextSource::omissions() const {
  Omissions all = omissions_;
  if (conversion_) all.repeated_reading = conversion_->times.repeated_reading();
  return all;
}

Extent TextSource::extent_of(std::size_t index) const {
  return rejected_ != nullptr ? rejected_->extent : chunk_->extents[batch_row_ + index];
}

Origin TextSource::origin(std::size_t index) const {
  const int partition = input_.messages() != nullptr ? input_.messages()->partition() : -1;
  // The command asks once for each batch, so the usual chunk must not need a count.
  if (chunk_->row_on_each_line && chunk_->rejected.empty())
    return {input_.name(), chunk_line_ + batch_row_ + index, false, partition};
  const std::uint32_t begin = extent_of(index).begin;
  const auto [from, to] = std::minmax(begin, counted_bytes_);
  const std::uint64_t between = std::ranges::count(chunk_->text().substr(from, to - from), '\n');
  counted_lines_ = begin >= counted_bytes_ ? counted_lines_ + between : counted_lines_ - between;
  counted_bytes_ = begin;
  return {input_.name(), chunk_line_ + counted_lines_, false, partition};
}

Backlog TextSource::backlog() const {
  if (input_.messages() == nullptr) return Backlog::unknown;
  return input_.messages()->is_behind() ? Backlog::some : Backlog::none;
}

std::optional<std::string_view> TextSource::spelled(std::size_t index) const {
  if (!conversion_->keeps_spelling) return std::nullopt;
  return chunk_->spelled.find(extent_of(index),
                              rejected_ != nullptr ? rejected_->rows_before : batch_row_ + index);
}

std::string TextSource::raw(std::size_t index) const {
  const Extent extent = extent_of(index);
  std::string_view text = chunk_->text().substr(extent.begin, extent.end - extent.begin);
  if (text.ends_with('\r')) text.remove_suffix(1);
  return to_utf8(text);
}

}  // namespace weir::detail
