// One partition of a log of messages, as text for the JSON reader. The message at offset N is line N + 1, and
// an offset with no message is a blank line, so a place in the text is a place in the log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/bytes/byte_stream.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

class MessageStream : public ByteStream {
 public:
  explicit MessageStream(int partition) noexcept : partition_(partition) {}

  /// Before all else; a second call changes nothing. Starts at `line`, or where a new reader should, and
  /// returns the line. Throws InputError.
  virtual std::uint64_t start(std::optional<std::uint64_t> line) = 0;
  /// The log may have more already, which is on its way.
  [[nodiscard]] virtual bool is_behind() const noexcept = 0;

  /// Before `read`: looks for the first message that is an object and has a time, if there is a clock. Types
  /// are told from that alone, since how many more have come is a matter of timing. False if it has yet to
  /// come.
  bool find_sample(const SourceOptions& options, Deadline deadline);
  /// That message as a line, or an empty text if the log has none.
  [[nodiscard]] const std::optional<std::string>& sample() const noexcept { return sample_; }
  /// Adds to the messages that `find_sample` looks at.
  Flow look_further(Deadline deadline) { return fetch(held_, deadline); }

  Received read(std::span<char> into, Deadline deadline) final;
  [[nodiscard]] Progress progress() const final { return {given_, 0}; }
  [[nodiscard]] int partition() const noexcept { return partition_; }

  /// Otherwise opening goes on without a sample, and whoever asked for that must see if there was one.
  bool is_awaited = true;
  /// The run would fail at a message that is no sample, so the search ends there.
  bool ends_at_bad_message = false;

 protected:
  /// Appends whole lines, if it gives `data`.
  virtual Flow fetch(std::string& lines, Deadline deadline) = 0;

 private:
  int partition_;
  std::string held_;
  std::size_t position_ = 0;
  std::uint64_t given_ = 0;
  std::optional<std::string> sample_;
  std::size_t searched_ = 0;  // Of `held_`.
  std::size_t without_time_ = 0;
};

/// Finds the samples of the partitions that are read as one input. Unless the merge would wait for each of
/// them anyway, it passes over those that are empty, so long as one is not.
void find_samples(std::span<MessageStream* const> partitions, const SourceOptions& options);

}  // namespace weir::detail
