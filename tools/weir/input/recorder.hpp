// Copies the rows of an input into a capture: text as it was spelled, and typed captures as they are.
#pragma once

#include <memory>
#include <vector>

#include "input/input.hpp"
#include "io/capture/capture_writer.hpp"

namespace weir::cli {

/// The operations throw what CaptureWriter's do.
class Recorder {
 public:
  /// `input` was opened with `InputNeeds::records`, and outlives this. `layout` has its
  /// `unspelled_columns`. With `saved`, the file goes on from where `save` left it.
  Recorder(std::unique_ptr<OutputFile> file, const Input& input, const InputLayout& layout,
           Loader* saved = nullptr);

  /// Of the input's last batch.
  void add(const Batch& batch, std::size_t first, std::size_t count);
  /// The last batch was a bad row. It is kept if only a value is at fault, which another query may not use.
  void add_bad_row();

  void advance_to(Time time) { writer_.advance_to(time); }
  void check() const { writer_.check(); }
  void save(Saver& saver);
  void finish(Incomplete incomplete) { writer_.finish(incomplete); }

 private:
  void add_spelled(std::size_t index, Time time, std::size_t input);

  const Input& input_;
  std::size_t width_;
  Slot time_slot_;
  Time last_time_ = kDawn + 1;
  std::vector<bool> is_spelled_;  // By input.
  CaptureWriter writer_;
};

}  // namespace weir::cli
