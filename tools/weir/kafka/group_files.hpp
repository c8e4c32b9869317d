// The files that all the partitions of one member write to. Its rows cannot be made again by the partition's
// next owner, so a file is added to, and never emptied or cut back.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "input/rejects.hpp"
#include "io/bytes/descriptor.hpp"
#include "run/bound_query.hpp"

namespace weir::cli {

/// The operations throw WriteError.
class GroupFiles {
 public:
  explicit GroupFiles(const Arguments& arguments);

  /// Before the first flush.
  void drop_half_lines();
  /// For one partition's rows, unless they go to a topic. Only the first has a header.
  std::unique_ptr<RowWriter> make_writer(const BoundQuery& bound);
  [[nodiscard]] Rejects& rejects() noexcept { return rejects_; }

  void flush();
  /// Waits until what was written is on the disk, so that a checkpoint can rely on it.
  void sync();
  [[nodiscard]] const std::string& name() const noexcept { return rows_->name(); }

 private:
  std::unique_ptr<OutputFile> open(const std::optional<std::string>& path);

  struct Opened {
    OwnedDescriptor descriptor;
    std::string regular_path;   ///< Empty for a pipe or a device.
    std::uint64_t whole_lines;  ///< The bytes that it had in them.
  };

  std::vector<Opened> opened_;
  std::unique_ptr<OutputFile> rows_;
  Rejects rejects_;
  bool uses_standard_output_;
  std::optional<std::vector<std::string>> columns_;  // Those of the first writer.
};

}  // namespace weir::cli
