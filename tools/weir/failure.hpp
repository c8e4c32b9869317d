// From exceptions to messages and an exit status.
#pragma once

#include <exception>
#include <string>
#include <vector>

namespace weir::cli {

/// A run goes through all of its ending whatever goes wrong, so it may have several failures to tell.
class Failures {
 public:
  /// Runs `step`, and keeps what it throws.
  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (...) {
      add_current();
    }
  }

  /// Inside a catch block.
  void add_current();
  void add(std::string message, int status);

  [[nodiscard]] bool any() const noexcept { return !messages_.empty() || reader_left_; }
  /// Whoever read standard output has closed it, as `head` does. That ends a run, but is no error.
  [[nodiscard]] bool reader_left() const noexcept { return reader_left_; }

  [[nodiscard]] const std::vector<std::string>& messages() const noexcept { return messages_; }
  /// The first that was thrown, or null.
  [[nodiscard]] const std::exception_ptr& cause() const noexcept { return cause_; }

  /// Prints them, and returns the exit status.
  [[nodiscard]] int report() const;

 private:
  std::vector<std::string> messages_;
  std::exception_ptr cause_;
  int status_ = 0;
  bool reader_left_ = false;
};

}  // namespace weir::cli
