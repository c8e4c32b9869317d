// The outputs whose lengths a checkpoint has: those of --output, --rejects and --record.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "outputs.hpp"
#include "state/known_file.hpp"

namespace weir::cli {

class WrittenFiles {
 public:
  /// They have been flushed.
  void save(Saver& saver);
  void load(Loader& saved);

  /// Finds which of the outputs that `arguments` names go on. It changes no file. They all must, unless the
  /// last run stopped, and `stopped_at` is the time of its checkpoint's file. Throws CheckpointError.
  void check(const Arguments& arguments, std::optional<std::int64_t> stopped_at);
  /// In place of `check`: files are to be written from their tops.
  void start_afresh(const Arguments& arguments);
  /// After either. Of the files that go on, `outputs` is to keep what the checkpoint had.
  void attach(const Arguments& arguments, Outputs& outputs);

  /// Whether the option's output is the one that the checkpoint had.
  [[nodiscard]] bool goes_on(std::string_view option) const;
  [[nodiscard]] bool all_go_on() const;
  /// Whether it goes on, and is a file that has something in it.
  [[nodiscard]] bool adds_to_file(std::string_view option) const;
  [[nodiscard]] bool is_file(std::string_view option) const;

  /// Waits until what was written is on the disk. Another thread may do it. Throws WriteError.
  void sync() const;

 private:
  struct Written {
    std::string_view option;
    KnownFile known{};
    bool goes_on = false;
    std::optional<RegularFile> file{};
  };

  [[nodiscard]] const Written& of(std::string_view option) const;
  static bool is_continued_by(const Written& written, const std::string& name,
                              std::optional<std::int64_t> stopped_at);

  std::array<Written, 3> outputs_{{{"output"}, {"rejects"}, {"record"}}};
};

}  // namespace weir::cli
