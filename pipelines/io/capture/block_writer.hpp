// Lays out a capture file: the header, blocks of events, and the stop.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/capture/block.hpp"
#include "io/capture/event_encoder.hpp"
#include "io/capture/spelled_encoder.hpp"
#include "io/output/output_file.hpp"

namespace weir::detail {

/// Writes on the caller's thread, and throws WriteError.
class BlockWriter {
 public:
  BlockWriter(std::unique_ptr<OutputFile> file, const CaptureHeader& header, const InputLayout& layout);

  void add_event(const Word* row) {
    encoder_.add_event(row);
    if (encoder_.full()) flush();
  }
  /// In place of `add_event`, if the header has a spelling.
  void add_spelled(std::string_view row, Time time);
  void add_move(Time time) {
    encoder_.add_move(time);
    if (encoder_.full()) flush();
  }

  [[nodiscard]] bool has_unwritten() const noexcept { return !encoder_.empty(); }
  void flush();
  void finish(Incomplete incomplete);

 private:
  void begin_input_block();
  void write_block(BlockKind kind);

  std::unique_ptr<OutputFile> file_;
  EventEncoder encoder_;
  std::optional<SpelledEncoder> spelled_;
  std::string block_;
  std::uint64_t blocks_ = 0;
};

}  // namespace weir::detail
