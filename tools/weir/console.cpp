#include "console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <set>
#include <utility>

#include "io/output/escape.hpp"
#include "outputs.hpp"

namespace weir::cli {
namespace console {
namespace {

std::atomic<bool> status_shown = false;  // librdkafka's threads warn too.
thread_local Listener* listener = nullptr;

void say(std::string_view kind, std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  if (listener != nullptr) return listener->hear(kind, text);
  write("weir: " + std::string(kind) + ": " + printable_lines(text) + "\n");
}

void put(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

Listener::Listener(Hear take) : hear(std::move(take)) { listener = this; }
Listener::~Listener() { listener = nullptr; }

bool is_terminal() noexcept { return listener == nullptr && ::isatty(STDERR_FILENO) == 1; }

void write(std::string_view text) {
  clear_status();
  put(text);
}

void note(std::string_view text) {
  static std::set<std::string> shown;
  if ((listener != nullptr ? listener->notes : shown).emplace(text).second) say("note", text);
}

void warning(std::string_view text) { say("warning", text); }
void error(std::string_view text) { say("error", text); }

void show_status(std::string_view text) {
  // A line that wrapped could not be replaced.
  if (winsize size{}; ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    text = text.substr(0, size.ws_col - 1U);
  }
  put("\r" + std::string(text) + "\x1b[K");
  status_shown = true;
}

void clear_status() {
  if (status_shown.exchange(false)) put("\r\x1b[K");
}

}  // namespace console

int print(std::string_view text) {
  const auto out = standard_output();
  out->write(text);
  out->close();
  return 0;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find_first_of("\n\t")) != text.npos; text.remove_prefix(end + 1)) {
    shown += printable(text.substr(0, end)) + text[end];
  }
  return shown + printable(text);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace weir::cli
