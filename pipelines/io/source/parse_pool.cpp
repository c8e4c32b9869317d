#include "io/source/parse_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <system_error>

namespace weir::detail {

ParsePool::ParsePool(ChunkReader reader, const TextFormat& format, const InputConversion& conversion,
                     unsigned threads)
    : reader_(std::move(reader)), jobs_(threads == 0 ? 1 : 3 * (threads + 1)) {
  for (unsigned i = 0; i <= threads; ++i) parsers_.push_back(format.make_parser(conversion));
}

ParsePool::~ParsePool() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

unsigned ParsePool::spare_threads() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 0;
  return std::clamp(CPU_COUNT(&allowed) - 1, 0, 3);
}

Flow ParsePool::next(Chunk*& chunk, Deadline deadline) {
  if (parsers_.size() == 1) {
    Chunk& only = jobs_.front().chunk;
    const Flow flow = reader_.next(only, deadline);
    if (flow != Flow::data) return flow;
    parsers_.front()->parse(only);
    chunk = &only;
    return flow;
  }

  if (delivered_ == 4 && threads_.empty()) start_threads();  // A small file is over before this.
  std::unique_lock lock(mutex_);
  released_ = delivered_;
  changed_.notify_all();
  Job& job = jobs_[delivered_ % jobs_.size()];
  while (!job.done) {
    if (has_work()) {
      do_job(*parsers_.front(), lock);
    } else {
      changed_.wait(lock);
    }
  }
  if (job.failure) std::rethrow_exception(job.failure);
  if (job.flow != Flow::data) return job.flow;
  job.done = false;
  ++delivered_;
  chunk = &job.chunk;
  return Flow::data;
}

bool ParsePool::has_work() const noexcept {
  return !ended_ && !reading_ && started_ - released_ < jobs_.size();
}

void ParsePool::do_job(ChunkParser& parser, std::unique_lock<std::mutex>& lock) {
  Job& job = jobs_[started_++ % jobs_.size()];
  const auto unlocked = [&](auto work) {
    lock.unlock();
    try {
      work();
    } catch (...) {
      job.failure = std::current_exception();
      job.flow = Flow::end;
    }
    lock.lock();
    ended_ = ended_ || job.flow != Flow::data;
  };

  reading_ = true;
  unlocked([&] { job.flow = reader_.next(job.chunk, kForever); });
  reading_ = false;
  changed_.notify_all();
  if (job.flow == Flow::data) unlocked([&] { parser.parse(job.chunk); });
  job.done = true;
  changed_.notify_all();
}

void ParsePool::serve(ChunkParser& parser) {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return ended_ || has_work(); });
    if (ended_) return;
    do_job(parser, lock);
  }
}

void ParsePool::start_threads() {
  try {
    for (std::size_t i = 1; i < parsers_.size(); ++i) {
      threads_.emplace_back("weir-parse", [this, i] { serve(*parsers_[i]); });
    }
  } catch (const std::system_error&) {
    // The caller's thread does the share of any that the system refuses.
  }
}

}  // namespace weir::detail
