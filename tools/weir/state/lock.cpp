#include "state/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "weir/checkpoint_error.hpp"

namespace weir::cli {

std::optional<StateLock> StateLock::try_take(const std::string& directory, const std::string& name) {
  constexpr mode_t kReadWriteForAll = 0666;
  const auto failure = [&](int error) {
    return CheckpointError("cannot keep state in " + directory + ": " +
                           std::generic_category().message(error));
  };
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) throw failure(error.value());
  const std::string path = directory + "/" + name;
  detail::OwnedDescriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kReadWriteForAll));
  if (!file) throw failure(errno);
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return StateLock(std::move(file));
  if (errno != EWOULDBLOCK) throw failure(errno);
  return std::nullopt;
}

}  // namespace weir::cli
