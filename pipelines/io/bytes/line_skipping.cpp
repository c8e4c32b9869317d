#include "io/bytes/line_skipping.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <string>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/errors.hpp"
#include "io/bytes/limits.hpp"

namespace weir::detail {
namespace {

class FooterlessStream final : public ByteStream {
 public:
  FooterlessStream(std::unique_ptr<ByteStream> inner, std::uint64_t lines)
      : inner_(std::move(inner)), lines_(lines) {}

  Received read(std::span<char> into, Deadline deadline) override {
    while (given_ == ready_) {
      if (damage_) std::rethrow_exception(damage_);
      if (const Flow flow = read_more(deadline); flow != Flow::data) return {flow};
    }
    const std::size_t size = held_.copy(into.data(), std::min(into.size(), ready_ - given_), given_);
    given_ += size;
    return {Flow::data, size};
  }

  [[nodiscard]] Progress progress() const override { return inner_->progress(); }

 private:
  Flow read_more(Deadline deadline) {
    held_.erase(0, std::exchange(given_, 0));
    std::array<char, std::size_t{64} << 10U> piece;
    try {
      const Received received = inner_->read(piece, deadline);
      held_.append(piece.data(), received.size);
      // A footer that is longer than a row may be is none, and the reader will say what it is.
      ready_ = held_.size() > kMaxRecordBytes + piece.size() ? held_.size() : start_of_footer();
      return received.flow;
    } catch (const InputError&) {
      // The true end is lost, so these lines are rows.
      damage_ = std::current_exception();
      ready_ = held_.size();
      return Flow::data;
    }
  }

  [[nodiscard]] std::size_t start_of_footer() const noexcept {
    std::string_view text = held_;
    for (std::uint64_t left = lines_; left > 0 && !text.empty(); --left) {
      while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
      text = text.substr(0, text.rfind('\n') + 1);
    }
    return text.size();
  }

  std::unique_ptr<ByteStream> inner_;
  std::uint64_t lines_;
  std::string held_;
  std::size_t given_ = 0;
  std::size_t ready_ = 0;  // What is before this is no part of the footer.
  std::exception_ptr damage_;
};

}  // namespace

Flow skip_lines(Lookahead& bytes, std::uint64_t& lines, Deadline deadline) {
  while (lines > 0) {
    const std::size_t end = bytes.seen().find('\n');
    if (end != std::string_view::npos) {
      bytes.skip(end + 1);
      --lines;
      continue;
    }
    bytes.skip(bytes.seen().size());
    bytes.forget_what_was_read();
    if (const Flow flow = bytes.look_further(deadline); flow != Flow::data) return flow;
  }
  return Flow::data;
}

std::unique_ptr<ByteStream> without_footer(std::unique_ptr<ByteStream> bytes, std::uint64_t lines) {
  return std::make_unique<FooterlessStream>(std::move(bytes), lines);
}

}  // namespace weir::detail
