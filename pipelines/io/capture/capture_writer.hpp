// Records events, clock moves and the stop mode, with all encoding and writing on a thread of its own.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "io/capture/header.hpp"
#include "io/output/output_file.hpp"
#include "rows/layout.hpp"
#include "weir/base/codec.hpp"

namespace weir::detail {

struct CaptureOptions {
  /// Between the caller and the writing thread; a power of two. It absorbs bursts and a slow disk.
  std::size_t buffer_bytes = std::size_t{1} << 23U;
  /// How long a block that is not full waits for more. Without it, only full blocks are written before
  /// the end, and the same events always give the same file.
  std::optional<std::chrono::milliseconds> flush_after{20};
  /// What `save` put, if the file is to go on from there. It then has its header, and its length of that
  /// time.
  Loader* saved = nullptr;
};

/// For one thread at a time. While the buffer has room, `append` and `advance_to` only copy: no lock, no
/// allocation, no system call. When it has none they wait, so nothing is dropped. Once writing has
/// failed, every operation throws the cause, usually a WriteError.
class CaptureWriter {
 public:
  /// Unless the header has a spelling, `layout` gives a slot to every column, and to the time if there is a
  /// clock; otherwise this throws std::invalid_argument. The header is in the file on return. The columns of
  /// several inputs are side by side in `layout`, and null in the rows of the others.
  CaptureWriter(std::unique_ptr<OutputFile> file, const CaptureHeader& header, const InputLayout& layout,
                const CaptureOptions& options = {});
  CaptureWriter(const CaptureWriter&) = delete;
  CaptureWriter& operator=(const CaptureWriter&) = delete;
  /// Without `finish`, what was appended is still written, and replays as a capture that was cut short.
  ~CaptureWriter();

  /// `count` rows back to back. Neither they nor their text are needed after the call. `input` is a place in
  /// the header's `inputs`, if it has any.
  void append(const Word* rows, std::size_t count, std::size_t input = 0);
  /// In place of `append`, if the input has a spelling. `row` is from `Source::spelled`.
  void append_spelled(std::string_view row, Time time, std::size_t input = 0);
  void advance_to(Time time);
  /// Lets a caller with nothing to append learn of a failure.
  void check() const;
  /// Waits until every full block is in the file, and puts the rest.
  void save(Saver& saver);
  /// Records how the run stopped, and returns once the file is closed. Nothing may follow it.
  void finish(Incomplete incomplete);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace weir::detail
