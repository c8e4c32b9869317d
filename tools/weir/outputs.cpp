#include "outputs.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <utility>

#include "io/bytes/errors.hpp"
#include "io/kafka/address.hpp"
#include "signals.hpp"

namespace weir::cli {
namespace {

[[noreturn]] void fail_to_create(const std::string& path, int error) {
  throw WriteError(error, path, "cannot create " + path);
}

/// A FIFO opens only once it has a reader. The kernel would not end that wait for a signal.
int open_fifo(const std::string& path) {
  constexpr std::chrono::milliseconds kPause{5};
  while (caught_signal() == 0) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0 || errno != ENXIO) return descriptor;
    sleep_until(std::chrono::steady_clock::now() + kPause);
  }
  errno = EINTR;
  return -1;
}

/// A reader that leaves standard output ends the command quietly, unless that would cut short a result
/// which it was not reading.
std::unique_ptr<OutputFile> shared_standard_output(const Arguments& arguments, bool is_capture) {
  const auto is_file = [&](std::string_view option) { return arguments.find(option).value_or("-") != "-"; };
  if (prints_result(arguments) || std::ranges::none_of(kOptionsThatWrite, is_file)) return standard_output();
  // Under another name, a broken pipe is a failure like any other.
  if (is_capture) return std::make_unique<OutputFile>(STDOUT_FILENO, "the capture on standard output");
  auto file = standard_output();
  file->outlive_reader();
  return file;
}

}  // namespace

std::unique_ptr<OutputFile> standard_output() {
  return std::make_unique<OutputFile>(STDOUT_FILENO, std::string(kStandardOutput));
}

Outputs::Outputs(const Arguments& arguments, std::string_view capture,
                 std::span<const std::string_view> options) {
  for (const std::string_view option : options) {
    const auto path = arguments.find(option);
    if (!path || is_topic(*path)) continue;
    Claim& claim = claims_[option];
    if (path == "-") {
      claim.file = shared_standard_output(arguments, option == capture);
    } else {
      claim.open(*path);
    }
    if (option == capture && claim.file->is_terminal())
      throw OptionError("a capture is binary, and " + claim.file->name() + " is a terminal: name a file");
  }
  // Only now that they all exist can a link to a new file be told from another file.
  refuse_overwrites(arguments, capture);
}

std::unique_ptr<OutputFile> Outputs::take(std::string_view option) {
  const auto found = claims_.find(option);
  if (found == claims_.end()) return nullptr;
  Claim& claim = found->second;
  if (claim.kept > 0) {
    claim.file->continue_after(claim.kept);
  } else if (claim.file->can_rewind() && ::ftruncate(claim.descriptor, 0) != 0) {
    fail_to_create(claim.file->name(), errno);
  }
  return std::move(claim.file);
}

void Outputs::keep() noexcept {
  for (auto& [option, claim] : claims_) claim.created.clear();
}

void Outputs::Claim::open(const std::string& path) {
  constexpr mode_t kReadWriteForAll = 0666;
  struct stat status {};
  const bool existed = ::stat(path.c_str(), &status) == 0;
  descriptor = existed && S_ISFIFO(status.st_mode)
                   ? open_fifo(path)
                   : ::open(path.c_str(), O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC, kReadWriteForAll);
  if (descriptor < 0) fail_to_create(path, errno);
  // If the path is a link, the new file is its target.
  if (std::error_code ignored; !existed) created = std::filesystem::canonical(path, ignored);
  file = std::make_unique<OutputFile>(descriptor, path, OutputFile::Descriptor::owned);
}

Outputs::Claim::~Claim() {
  if (!created.empty()) ::unlink(created.c_str());
}

}  // namespace weir::cli
