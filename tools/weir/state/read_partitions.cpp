#include "state/read_partitions.hpp"

#include "io/bytes/ascii.hpp"
#include "io/source/message_stream.hpp"

namespace weir::cli {

void ReadPartitions::save(Saver& saver) const {
  saver.put(bookmarks_.size());
  for (const auto& [key, bookmark] : bookmarks_) {
    const auto& [input, topic, partition] = key;
    saver.put_text(input);
    saver.put_text(topic);
    saver.put(partition, bookmark->anchor.line - 1, bookmark->steps);
    saver.put_text(bookmark->opening);
  }
}

void ReadPartitions::load(Loader& saved) {
  for (std::size_t left = saved.count(); left > 0; --left) {
    const Key key{std::string(saved.text()), std::string(saved.text()), saved.get<int>()};
    Bookmark& bookmark = *(bookmarks_[key] = std::make_shared<Bookmark>());
    const auto offset = saved.get<std::int64_t>();
    Loader::require(offset >= 0);
    bookmark.anchor.line = static_cast<std::uint64_t>(offset) + 1;
    saved.read(bookmark.steps);
    bookmark.opening = saved.text();
  }
}

void ReadPartitions::prepare(const std::string& input, StoredInput& partition) {
  const std::string topic = partition.name.substr(partition.name.rfind('/') + 1);
  const Key key{lowered(input), topic, partition.messages->partition()};
  partition.bookmark = bookmarks_.try_emplace(key, partition.bookmark).first->second;
}

}  // namespace weir::cli
