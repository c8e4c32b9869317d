// `open_source` for bytes from anywhere.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/bytes/lookahead.hpp"
#include "io/source/bookmark.hpp"
#include "io/source/content.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

class FollowedLog;
class MessageStream;
class TypedReader;

struct StoredInput {
  std::string name;  ///< For messages.
  std::function<std::unique_ptr<ByteStream>()> open;
  /// Live input may wait, and is opened once. Other input never waits, and gives the same bytes again.
  bool live = false;
  std::shared_ptr<Bookmark> bookmark{};  ///< Optional.
  std::shared_ptr<FollowedLog> log{};    ///< If that is what `open` opens.
  /// In place of `open`, for a partition of a topic. It needs a bookmark, whose opening is its sample.
  std::shared_ptr<MessageStream> messages{};
  /// In place of `open`, for a table that the host has in memory.
  std::function<std::unique_ptr<TypedReader>(const SourceOptions&)> read_memory{};
  std::string path{};  ///< If `open` opens the regular file there, for a format that has to seek.

  /// Then its dialect and columns are known without opening it.
  [[nodiscard]] bool has_opening() const noexcept { return bookmark && !bookmark->opening.empty(); }

  /// For live input that is open already.
  void give(std::unique_ptr<ByteStream> bytes) {
    open = [held = std::make_shared<std::unique_ptr<ByteStream>>(std::move(bytes))] {
      return std::move(*held);
    };
  }
};

struct StoredFiles {
  std::vector<StoredInput> inputs;
  std::shared_ptr<PipeSet> pipes;  ///< Null unless several are live.
};

/// One input for each path. Several pipes are all opened now, since their writer may open them in any order.
/// Throws InputError and OptionError.
StoredFiles find_files(std::span<const std::string> paths, int interrupt_fd);

struct OpenedCapture {
  StoredInput stored;
  std::unique_ptr<Lookahead> bytes;  ///< Decompressed and at its start, so the magic is yet to be read.
};

struct OpenedBinary {
  StoredInput stored;
  Content content;  ///< At its start too. It has no bytes if the input is in memory.
};

std::unique_ptr<Source> open_stored(std::span<const StoredInput> inputs, const SourceOptions& options);

}  // namespace weir::detail
