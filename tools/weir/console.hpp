// Messages for the user, which go to standard error. Whatever they quote is made safe for a terminal.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace weir::cli {

namespace console {

/// For a run within a host. While it lives, it is given this thread's notes, warnings and errors, and nothing
/// is shown.
class Listener {
 public:
  using Hear = std::function<void(std::string_view kind, std::string_view text)>;

  explicit Listener(Hear take);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  Hear hear;
  std::set<std::string> notes;
};

[[nodiscard]] bool is_terminal() noexcept;

/// As it is, with no prefix and no escaping.
void write(std::string_view text);

/// Each distinct note is shown once, so a run that starts again does not repeat itself.
void note(std::string_view text);
void warning(std::string_view text);
void error(std::string_view text);

/// A line that the next one replaces, and that any message removes.
void show_status(std::string_view text);
void clear_status();

}  // namespace console

/// Writes to standard output, and returns the exit status 0. Throws WriteError.
int print(std::string_view text);

/// As `printable`, but line ends and tabs stay.
std::string printable_lines(std::string_view text);

/// "1 row", "2 rows".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace weir::cli
