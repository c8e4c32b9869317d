// Parses chunks on several threads and hands them out in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "io/source/chunk_reader.hpp"
#include "weir/queue/thread.hpp"

namespace weir::detail {

/// The caller parses too whenever its next chunk is not ready, so the work balances itself whether
/// parsing or the query is the slower. A fixed ring of chunks keeps memory flat.
class ParsePool {
 public:
  /// `threads` must be 0 if `reader` can wait.
  ParsePool(ChunkReader reader, const TextFormat& format, const InputConversion& conversion,
            unsigned threads);
  ParsePool(const ParsePool&) = delete;
  ParsePool& operator=(const ParsePool&) = delete;
  ~ParsePool();

  /// On `data`, sets `chunk`, which is the caller's until the next call. Throws InputError.
  Flow next(Chunk*& chunk, Deadline deadline);

  /// Only once `next` has given the end.
  [[nodiscard]] const ChunkReader& reader() const noexcept { return reader_; }

  /// One for each CPU that this thread may use besides its own, up to what one reader can feed.
  static unsigned spare_threads();

 private:
  struct alignas(128) Job {
    Chunk chunk;
    Flow flow = Flow::end;
    std::exception_ptr failure;
    bool done = false;
  };

  [[nodiscard]] bool has_work() const noexcept;
  void do_job(ChunkParser& parser, std::unique_lock<std::mutex>& lock);
  void serve(ChunkParser& parser);
  void start_threads();

  ChunkReader reader_;
  std::vector<std::unique_ptr<ChunkParser>> parsers_;  // The first is the caller's.
  std::vector<Job> jobs_;
  std::deque<Thread> threads_;

  std::mutex mutex_;  // Guards what follows, and `done`.
  std::condition_variable changed_;
  std::uint64_t started_ = 0;
  std::uint64_t delivered_ = 0;
  std::uint64_t released_ = 0;
  bool reading_ = false;
  bool ended_ = false;
};

}  // namespace weir::detail
