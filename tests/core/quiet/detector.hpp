// Finds out whether any thread of a process allocates or enters the kernel.
#pragma once

#include <functional>
#include <string>

namespace weir::test {

/// Runs `scenario` in a child process. Says "quiet" if it got from `begin_silence` to `end_silence`,
/// and otherwise what happened instead.
std::string listen_to(const std::function<void()>& scenario);

/// From here on, the first allocation or system call on any thread ends the child.
void begin_silence();

/// Ends the child. `did_its_work` guards against being quiet by doing nothing.
[[noreturn]] void end_silence(bool did_its_work);

}  // namespace weir::test
