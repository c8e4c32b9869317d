// How far a job has read the partitions of its topics.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "arguments.hpp"
#include "io/source/stored_input.hpp"
#include "weir/base/codec.hpp"

namespace weir::cli {

class ReadPartitions {
 public:
  /// After `Source::save`.
  void save(Saver& saver) const;
  void load(Loader& saved);

  /// Gives it the bookmark that it had, if any. A topic is known by its name alone, since brokers come and
  /// go.
  void prepare(const std::string& input, StoredInput& partition);
  [[nodiscard]] bool is_empty() const noexcept { return bookmarks_.empty(); }

 private:
  using Key = std::tuple<std::string, std::string, int>;  // The input, the topic and the partition.

  std::map<Key, std::shared_ptr<Bookmark>> bookmarks_;
};

}  // namespace weir::cli
