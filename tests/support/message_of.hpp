#pragma once

#include <string>

namespace weir::test {

/// What `action` throws, which must be an `Error` if anything.
template <class Error>
std::string message_of(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace weir::test
