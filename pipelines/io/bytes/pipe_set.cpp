#include "io/bytes/pipe_set.hpp"

#include <array>
#include <utility>
#include <vector>

namespace weir::detail {
namespace {

constexpr std::size_t kMostHeldBytes = std::size_t{16} << 20U;
constexpr std::size_t kPieceBytes = std::size_t{64} << 10U;

}  // namespace

class PipeSet::Reader final : public ByteStream {
 public:
  Reader(std::shared_ptr<PipeSet> set, Pipe& pipe) noexcept : set_(std::move(set)), pipe_(pipe) {}

  Received read(std::span<char> into, Deadline deadline) override {
    return set_->read(pipe_, into, deadline);
  }
  [[nodiscard]] Progress progress() const override { return pipe_.file.progress(); }

 private:
  std::shared_ptr<PipeSet> set_;
  Pipe& pipe_;
};

std::unique_ptr<ByteStream> PipeSet::open(const std::string& path) {
  return std::make_unique<Reader>(shared_from_this(), pipes_.emplace_back(path, interrupt_fd_));
}

Received PipeSet::read(Pipe& pipe, std::span<char> into, Deadline deadline) {
  while (pipe.held.empty()) {
    if (pipe.ended) return {Flow::end};
    const Received received = pipe.file.read(into, kNoWait);
    pipe.ended = received.flow == Flow::end;
    if (received.flow != Flow::idle || std::chrono::steady_clock::now() >= deadline) return received;
    wait(deadline);
  }
  std::string& oldest = pipe.held.front();
  const std::size_t size = oldest.copy(into.data(), into.size());
  pipe.held_bytes -= size;
  if (oldest.erase(0, size).empty()) pipe.held.pop_front();
  return {Flow::data, size};
}

void PipeSet::wait(Deadline deadline) {
  std::vector<pollfd> watched;
  for (const Pipe& pipe : pipes_) {
    const bool has_room = !pipe.ended && pipe.held_bytes < kMostHeldBytes;
    watched.push_back({has_room ? pipe.file.descriptor() : -1, POLLIN, 0});
  }
  watched.push_back({interrupt_fd_, POLLIN, 0});
  if (poll_until(watched, deadline) <= 0) return;  // The next read meets any failure again, and names it.
  for (std::size_t i = 0; i < pipes_.size(); ++i) {
    if (watched[i].revents != 0) take_in(pipes_[i]);
  }
}

void PipeSet::take_in(Pipe& pipe) {
  std::array<char, kPieceBytes> piece;
  const Received received = pipe.file.read(piece, kNoWait);
  pipe.ended = received.flow == Flow::end;
  if (received.flow != Flow::data) return;
  if (pipe.held.empty() || pipe.held.back().size() + received.size > kPieceBytes) pipe.held.emplace_back();
  pipe.held.back().append(piece.data(), received.size);
  pipe.held_bytes += received.size;
}

}  // namespace weir::detail
