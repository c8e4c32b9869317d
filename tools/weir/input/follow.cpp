#include "input/follow.hpp"

#include <utility>

#include "console.hpp"
#include "io/bytes/file_stream.hpp"
#include "io/source/content.hpp"
#include "paths.hpp"
#include "signals.hpp"

namespace weir::cli {

bool can_follow(const NamedPath& named) {
  // It may be missing for a moment, in the midst of a rotation.
  return !named.is_lookup && names_file(named.path);
}

void follow(StoredInput& file, const std::string& path, RegularFile part) {
  // Lines are told apart in the bytes as they are stored.
  const Content content =
      open_content(std::make_unique<FileStream>(part.path(), -1), file.name, std::nullopt);
  if (content.format == InputFormat::capture || is_binary(content.format) || !content.traits.empty()) {
    throw OptionError("--follow reads plain text, and " + file.name +
                      (is_binary(content.format) ? " is " + std::string(name_of(content.format))
                       : content.traits.empty()  ? " is a capture"
                                                 : " is not plain: " + content.traits.front()));
  }
  file.log = std::make_shared<FollowedLog>(path, std::move(part), signal_descriptor(), console::warning);
  file.open = [log = file.log] { return log->open(); };
  file.live = true;
}

PrepareFile follow_from_top(const Arguments& arguments) {
  return [paths = named_paths(arguments)](std::size_t index, StoredInput& file) {
    const NamedPath& named = paths[index];
    if (!can_follow(named)) return;
    if (auto part = RegularFile::open(named.path)) follow(file, named.path, std::move(*part));
  };
}

}  // namespace weir::cli
