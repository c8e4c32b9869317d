// An engine's side of its checkpoints. The body is the feed's record, then the guards' counts if it has any.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "weir/checkpoint/file.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

/// It takes no memory until the first save.
class EngineSaver {
 public:
  /// `feed` is null for an engine that was never started.
  void start(AnyFeed* feed, const std::string& path);
  void finish();

 private:
  std::unique_ptr<CheckpointWriter> writer_;
};

/// What `max_jump` keeps.
struct GuardCounts {
  Time clock = kDawn;
  std::uint64_t jumped = 0;
};

/// Reads the whole body first, so that nothing can be found wrong with it once the feed is running.
struct SavedEngine {
  explicit SavedEngine(Loader& body);

  Loader feed;  ///< At its record.
  GuardCounts guards;
};

/// `make(saved)` gives the engine.
auto resume_engine(const std::string& path, const auto& make) {
  std::optional<decltype(make(std::declval<SavedEngine&>()))> engine;
  read_checkpoint(path, Maker::engine, [&](Loader& body) {
    SavedEngine saved(body);
    engine.emplace(make(saved));
  });
  return std::move(*engine);
}

/// For a feed that is closed: throws its error, or else std::logic_error.
[[noreturn]] void refuse_to_save(const AnyFeed& feed);

/// Events that a checkpoint holds are not lost to the stop that follows it.
void forget_discarded(Report& report) noexcept;

}  // namespace weir::detail
