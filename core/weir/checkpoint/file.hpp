// Checkpoints on disk. All of this throws CheckpointError, naming the file.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "weir/base/codec.hpp"
#include "weir/checkpoint/envelope.hpp"

namespace weir::detail {

/// Checks the file, and has `resume` read all of its body, which lasts until that returns.
void read_checkpoint(const std::string& path, Maker maker, const std::function<void(Loader&)>& resume);
/// The same for one that is in memory. Messages call it `name`.
void read_checkpoint_bytes(std::string_view bytes, const std::string& name, Maker maker,
                           const std::function<void(Loader&)>& resume);

/// Writes one checkpoint at a time, on a thread that lasts as long as that takes.
class CheckpointWriter {
 public:
  CheckpointWriter();
  CheckpointWriter(const CheckpointWriter&) = delete;
  CheckpointWriter& operator=(const CheckpointWriter&) = delete;
  /// Waits, and swallows any error.
  ~CheckpointWriter();

  /// As `finish`, then gives an empty Saver for the next body.
  Saver& begin();
  /// Starts to write that body to `path`.tmp, sync it and rename it. Before that, the thread calls `first`,
  /// if there is one, which can sync what the checkpoint relies on.
  void write(std::string path, Maker maker, std::function<void()> first = {});

  /// Whether `finish` would have to wait.
  [[nodiscard]] bool is_writing() const;
  /// Waits for the last write, and throws its error, once. After an error the file is as it was.
  void finish();

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace weir::detail
