// Gives back what a CaptureWriter recorded, in the same order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/capture/block_reader.hpp"
#include "io/capture/event_decoder.hpp"
#include "io/capture/header.hpp"
#include "io/capture/spelled_block.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

/// How much of a capture has been read, for the message of an InputError.
struct CapturePlace {
  std::uint64_t blocks = 0;
  std::uint64_t bytes = 0;
  std::uint64_t events = 0;

  [[nodiscard]] std::string failure(const std::string& name, std::string_view problem) const;
  [[nodiscard]] std::string cut_short(const std::string& name) const;
  [[nodiscard]] std::string damaged(const std::string& name, const Damage& damage, bool is_past_stop) const;
};

class CaptureReader {
 public:
  /// Reads the header, or throws InputError. `name` is for messages. With `reads_ahead`, another thread
  /// reads and verifies blocks, and `bytes` must be a stream that never waits.
  CaptureReader(std::unique_ptr<ByteStream> bytes, std::string name, bool reads_ahead = false);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const CaptureHeader& header() const noexcept { return header_; }
  [[nodiscard]] std::uint32_t version() const noexcept { return version_; }

  /// Before `read`. Columns with no slot are not decoded, and a time slot needs a capture with a clock.
  /// Binding again goes back to the start of the block that is being read.
  void bind(const InputLayout& layout);

  /// Any step but `bad_row`. After the last whole block before any damage, throws InputError.
  Batch read(Deadline deadline);

  /// In place of `read`, for a caller that takes whole blocks. It may be one with no events.
  Flow next_block(Deadline deadline);
  [[nodiscard]] std::size_t block_events() const noexcept { return events_; }
  [[nodiscard]] std::uint64_t bytes_read() const noexcept { return place_.bytes; }

  /// If the header has a spelling, `read` fills in only the times, and the values are here.
  [[nodiscard]] const SpelledBlock& spelled() const noexcept { return *spelled_; }
  /// Where in its block the last batch starts.
  [[nodiscard]] std::size_t batch_start() const noexcept { return batch_start_; }
  [[nodiscard]] std::uint64_t blocks_read() const noexcept { return place_.blocks; }

  /// A row of the last batch with every column, laid out by `whole_layout`. Slow; it is for messages.
  [[nodiscard]] std::vector<Word> whole_row(std::size_t index) const;

  [[nodiscard]] bool block_has_more() const noexcept { return next_event_ < events_ || next_move_ < moves_; }
  /// How many events came before the last batch.
  [[nodiscard]] std::uint64_t position() const noexcept { return place_.events + batch_start_; }
  [[nodiscard]] Progress progress() const noexcept { return block_.progress; }
  /// Known once `read` has returned `end`.
  [[nodiscard]] std::optional<Incomplete> stop_mode() const noexcept { return stop_mode_; }

 private:
  void open_block();
  void open_events();
  [[nodiscard]] ByteCursor input_payload() const;
  void reopen_block(EventDecoder& decoder) const;

  std::string name_;
  std::unique_ptr<BlockSupply> blocks_;
  std::uint32_t version_ = 0;
  CaptureHeader header_;
  std::optional<SpelledBlock> spelled_;
  std::optional<Incomplete> stop_mode_;

  CaptureBlock block_;
  CapturePlace place_;      // Its events are those of earlier blocks.
  std::size_t events_ = 0;  // The rest is about this block.
  std::size_t moves_ = 0;
  std::size_t next_event_ = 0;
  std::size_t next_move_ = 0;
  std::size_t batch_start_ = 0;

  std::optional<EventDecoder> decoder_;
  std::size_t batch_rows_ = 0;
  std::vector<Word> rows_;
  mutable std::optional<EventDecoder> whole_decoder_;
  mutable std::uint64_t whole_block_ = 0;
};

}  // namespace weir::detail
