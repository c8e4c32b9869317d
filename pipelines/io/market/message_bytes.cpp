#include "io/market/message_bytes.hpp"

#include <algorithm>

#include "io/bytes/errors.hpp"
#include "io/bytes/limits.hpp"

namespace weir::detail {

Flow MessageBytes::fetch(Deadline deadline, std::string_view end_mark) {
  constexpr std::size_t kPiece = std::size_t{128} << 10U;
  if (begin_ > 0) std::ranges::copy(held(), buffer_.begin());
  end_ -= std::exchange(begin_, 0);
  if (buffer_.size() < end_ + kPiece + kPadding) buffer_.resize(end_ + kPiece + kPadding);
  const Received received = bytes_->read({buffer_.data() + end_, kPiece}, deadline);
  end_ += received.size;
  received_ += received.size;
  if (received.flow == Flow::end && end_ > 0 && held() != end_mark) fail_as_cut();
  return received.flow;
}

void MessageBytes::fail(const std::string& cause) const {
  throw InputError(name_ + ": the " + format_ + " data is damaged at byte " + std::to_string(offset()) +
                   " (" + cause + ")");
}

void MessageBytes::fail_as_cut() const {
  throw InputError(name_ + ": the " + format_ + " data is cut short at byte " + std::to_string(received_));
}

}  // namespace weir::detail
