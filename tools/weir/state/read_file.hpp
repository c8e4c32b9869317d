// One file that a job has read, and how far.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/bytes/followed_log.hpp"
#include "io/source/bookmark.hpp"
#include "state/known_file.hpp"

namespace weir::cli {

struct ReadFile : KnownFile {
  std::string input{};
  bool is_lookup = false;
  bool is_finished = false;
  std::shared_ptr<Bookmark> bookmark = std::make_shared<Bookmark>();

  // The rest is only for the run at hand.
  bool is_named = false;
  std::optional<RegularFile> first_part{};  ///< Of a log that is to be followed, until it is.
  std::shared_ptr<FollowedLog> log{};

  void save(Saver& saver) const;
  void load(Loader& saved);

  /// The file that `mark` is of, wherever rotation has put it.
  [[nodiscard]] std::optional<RegularFile> find() const;
  /// It is to be read on, as `file`. Throws CheckpointError if what has been added cannot be read.
  void reopen_as(const RegularFile& file);
  /// After `Source::save`: brings `mark` and `is_finished` up to date.
  void take_stock(bool has_input_ended);
};

}  // namespace weir::cli
