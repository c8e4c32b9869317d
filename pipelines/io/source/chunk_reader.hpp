// Cuts a stream of text into chunks of whole records.
#pragma once

#include <memory>
#include <string>

#include "io/bytes/byte_stream.hpp"
#include "io/infer/text_format.hpp"
#include "io/source/bookmark.hpp"

namespace weir::detail {

/// Large enough to hide a system call and a hand-over, and small enough that the text and its rows
/// stay in a core's own cache.
inline constexpr std::size_t kChunkBytes = std::size_t{128} << 10U;

class ChunkReader {
 public:
  ChunkReader(ByteStream& bytes, std::unique_ptr<RecordCutter> cutter, std::string name,
              std::size_t chunk_bytes = kChunkBytes)
      : bytes_(bytes), cutter_(std::move(cutter)), name_(std::move(name)), chunk_bytes_(chunk_bytes) {}

  /// Before `next`: the stream stands there.
  void start_at(const Anchor& anchor);
  /// Before `next`: a record that the stream ends within is not given.
  void leave_unfinished() noexcept { leaves_unfinished_ = true; }
  /// After the end.
  [[nodiscard]] bool left_unfinished() const noexcept { return left_unfinished_; }

  /// Fills in the text, as soon as one record is whole. Throws InputError.
  Flow next(Chunk& chunk, Deadline deadline);

 private:
  [[nodiscard]] std::size_t read_size(std::uint64_t offset) const noexcept;
  Deadline patience(std::string_view text);
  Flow finish(Chunk& chunk, std::size_t size);

  ByteStream& bytes_;
  std::unique_ptr<RecordCutter> cutter_;
  std::string name_;
  std::size_t chunk_bytes_;
  std::uint64_t offset_ = 0;        // Of `partial_`.
  std::string partial_;             // The start of the next record.
  Deadline give_up_at_ = kForever;  // On a quote that holds up the records behind it.
  bool ended_ = false;
  bool leaves_unfinished_ = false;
  bool left_unfinished_ = false;
};

}  // namespace weir::detail
