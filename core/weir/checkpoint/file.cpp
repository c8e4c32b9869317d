#include "weir/checkpoint/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <system_error>
#include <utility>

#include "weir/queue/thread.hpp"

namespace weir::detail {
namespace {

/// A descriptor whose failures say what was being done.
class CheckpointFile {
 public:
  CheckpointFile(const std::string& path, int flags, std::string doing)
      : doing_(std::move(doing)), descriptor_(check(::open(path.c_str(), flags | O_CLOEXEC, 0666))) {}
  CheckpointFile(const CheckpointFile&) = delete;
  CheckpointFile& operator=(const CheckpointFile&) = delete;
  ~CheckpointFile() { ::close(descriptor_); }

  void read_into(Saver& bytes) const {
    struct stat status {};
    check(::fstat(descriptor_, &status));
    auto left = static_cast<std::size_t>(status.st_size);
    for (Byte* to = bytes.extend(left); left != 0;) {
      const auto got = static_cast<std::size_t>(check(TEMP_FAILURE_RETRY(::read(descriptor_, to, left))));
      if (got == 0) throw CheckpointError(doing_ + ": it shrank while it was being read");
      to += got;
      left -= got;
    }
  }

  void append(std::string_view bytes) const {
    while (!bytes.empty()) bytes.remove_prefix(check(::write(descriptor_, bytes.data(), bytes.size())));
  }
  void sync() const { check(::fsync(descriptor_)); }

  /// Makes it empty, unless another writer has it, or has renamed it since it was opened at `path`.
  void take_over(const std::string& path) const {
    struct stat opened {};
    struct stat named {};
    const bool is_taken = ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    check(::fstat(descriptor_, &opened));
    if (is_taken || ::stat(path.c_str(), &named) != 0 || named.st_ino != opened.st_ino)
      throw CheckpointError(doing_ + ": something else is saving to it");
    check(::ftruncate(descriptor_, 0));
  }

  template <class Result>
  Result check(Result result) const {
    if (result < 0) throw CheckpointError(doing_ + ": " + std::generic_category().message(errno));
    return result;
  }

 private:
  std::string doing_;
  int descriptor_;
};

void replace_checkpoint(const std::string& path, Maker maker, std::string_view body) {
  const std::string doing = "cannot write the checkpoint " + path;
  const std::string aside = path + ".tmp";
  const CheckpointFile file(aside, O_WRONLY | O_CREAT, doing);
  file.take_over(aside);
  try {
    file.append(checkpoint_header(maker, body));
    file.append(body);
    file.sync();
    file.check(::rename(aside.c_str(), path.c_str()));
  } catch (...) {
    ::unlink(aside.c_str());  // The disk may be full.
    throw;
  }
  CheckpointFile(path.substr(0, path.rfind('/') + 1) + ".", O_RDONLY | O_DIRECTORY, doing).sync();
}

}  // namespace

void read_checkpoint(const std::string& path, Maker maker, const std::function<void(Loader&)>& resume) {
  Saver whole;
  CheckpointFile(path, O_RDONLY | O_NONBLOCK, "cannot read the checkpoint " + path).read_into(whole);
  read_checkpoint_bytes(whole.bytes(), path, maker, resume);
}

void read_checkpoint_bytes(std::string_view bytes, const std::string& name, Maker maker,
                           const std::function<void(Loader&)>& resume) {
  try {
    Loader body(checkpoint_body(maker, bytes));
    resume(body);
    body.finish();
  } catch (const CheckpointError& error) {
    throw CheckpointError(name + ": " + error.what());
  }
}

struct CheckpointWriter::Work {
  Saver body;
  std::exception_ptr error;
  std::atomic<bool> is_writing = false;  // Only a hint: it is the join that publishes `error`.
  std::optional<Thread> thread;          // Last, since it uses the rest.
};

CheckpointWriter::CheckpointWriter() : work_(std::make_unique<Work>()) {}
CheckpointWriter::~CheckpointWriter() = default;

Saver& CheckpointWriter::begin() {
  finish();
  work_->body.clear();
  return work_->body;
}

void CheckpointWriter::write(std::string path, Maker maker, std::function<void()> first) {
  WEIR_ASSERT(!work_->thread);
  work_->is_writing.store(true, std::memory_order::relaxed);
  work_->thread.emplace("weir-save",
                        [&work = *work_, path = std::move(path), maker, first = std::move(first)] {
                          try {
                            if (first) first();
                            replace_checkpoint(path, maker, work.body.bytes());
                          } catch (...) {
                            work.error = std::current_exception();
                          }
                          work.is_writing.store(false, std::memory_order::relaxed);
                        });
}

bool CheckpointWriter::is_writing() const {
  return work_->thread && work_->is_writing.load(std::memory_order::relaxed);
}

void CheckpointWriter::finish() {
  work_->thread.reset();
  if (work_->error) std::rethrow_exception(std::exchange(work_->error, nullptr));
}

}  // namespace weir::detail
