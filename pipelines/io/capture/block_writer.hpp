// Lays out a capture file: the header, blocks of events, and the stop.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/capture/block.hpp"
#include "io/capture/event_encoder.hpp"
#include "io/capture/spelled_encoder.hpp"
#include "io/output/output_file.hpp"

namespace weir::detail {

/// Writes on the caller's thread, and throws WriteError. An `input` is a place in the header's `inputs`, or
/// 0 if it has none.
class BlockWriter {
 public:
  /// With `saved`, the file has all that was written before `save`, and this goes on from there.
  BlockWriter(std::unique_ptr<OutputFile> file, const CaptureHeader& header, const InputLayout& layout,
              Loader* saved = nullptr);

  void add_event(const Word* row, std::size_t input) {
    inputs_[input].events.add_event(row);
    end_event(input);
  }
  /// In place of `add_event`, if the input has a spelling.
  void add_spelled(std::string_view row, Time time, std::size_t input);
  void add_move(Time time) {
    timeline().add_move(time);
    if (timeline().full()) flush();
  }

  [[nodiscard]] bool has_unwritten() noexcept { return !timeline().empty(); }
  void flush();
  void finish(Incomplete incomplete);
  /// Puts the blocks that are not yet full. Writing them would make the file depend on when this was called.
  void save(Saver& saver) const;

 private:
  struct Encoders {
    Encoders(const CaptureHeader& header, const InputLayout& layout);
    void save(Saver& saver) const;
    void load(Loader& saved);

    EventEncoder events;
    std::optional<SpelledEncoder> spelled;
  };

  /// What has every event and every move.
  EventEncoder& timeline() noexcept { return (order_ ? *order_ : inputs_.front()).events; }
  void end_event(std::size_t input);
  void write_events(Encoders& encoders, std::size_t number);
  void begin_input_block(std::size_t number);
  void write_block(BlockKind kind);

  std::unique_ptr<OutputFile> file_;
  std::vector<Encoders> inputs_;
  std::optional<Encoders> order_;
  std::string block_;
  std::uint64_t blocks_ = 0;
};

/// For each input of `header`, its stretch of the columns of `layout`.
std::vector<InputLayout> layouts_of_inputs(const CaptureHeader& header, const InputLayout& layout);

}  // namespace weir::detail
