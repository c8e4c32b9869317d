#include "state/sync.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "io/bytes/descriptor.hpp"
#include "io/output/output_file.hpp"
#include "paths.hpp"
#include "state/known_file.hpp"

namespace weir::cli {
namespace {

void sync_descriptor(int descriptor, const std::string& name) {
  // Pipes, terminals and some file systems have no such thing.
  if (::fsync(descriptor) == 0 || errno == EINVAL || errno == EROFS || errno == EBADF) return;
  const int error = errno;
  throw WriteError(error, name, "cannot write " + name);
}

}  // namespace

void sync_file(int descriptor, const std::string& path) {
  sync_descriptor(descriptor, path);
  const std::string directory = std::filesystem::path(resolved_path(path)).parent_path();
  sync_descriptor(OwnedDescriptor(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get(), path);
}

void sync_standard_output() { sync_descriptor(STDOUT_FILENO, std::string(kStandardOutput)); }

}  // namespace weir::cli
