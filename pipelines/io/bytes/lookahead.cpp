#include "io/bytes/lookahead.hpp"

#include <algorithm>
#include <array>

#include "io/bytes/errors.hpp"

namespace weir::detail {

Flow Lookahead::look_further(Deadline deadline) {
  if (ended_) return Flow::end;
  std::array<char, std::size_t{64} << 10U> piece;
  Received received;
  try {
    received = inner_->read(piece, deadline);
  } catch (const InputError&) {
    damage_ = std::current_exception();
  }
  held_.append(piece.data(), received.size);
  received_ += received.size;
  ended_ = received.flow == Flow::end;
  return received.flow;
}

bool Lookahead::look_at(std::size_t size) {
  while (seen().size() < size) {
    if (look_further(kForever) != Flow::data) return false;
  }
  return true;
}

bool Lookahead::starts_with(std::string_view magic) {
  while (seen().size() < magic.size() && magic.starts_with(seen())) {
    if (look_further(kForever) != Flow::data) break;
  }
  return seen().starts_with(magic);
}

void Lookahead::throw_damage() const {
  if (damage_) std::rethrow_exception(damage_);
}

bool Lookahead::pass_over(std::uint64_t bytes) {
  const std::size_t held = std::min<std::size_t>(bytes, seen().size());
  skip(held);
  if (held == bytes) return true;
  throw_damage();
  received_ += bytes - held;
  return !ended_ && inner_->pass_over(bytes - held);
}

Received Lookahead::read(std::span<char> into, Deadline deadline) {
  if (seen().empty()) {
    if (mark_ == kNoMark && !ended_) {
      std::string().swap(held_);  // The sample of a pipe may have been large.
      position_ = 0;
      const Received received = inner_->read(into, deadline);
      received_ += received.size;
      return received;
    }
    if (const Flow flow = look_further(deadline); flow != Flow::data) {
      throw_damage();
      return {flow};
    }
  }
  const std::size_t size = seen().copy(into.data(), into.size());
  position_ += size;
  return {Flow::data, size};
}

}  // namespace weir::detail
