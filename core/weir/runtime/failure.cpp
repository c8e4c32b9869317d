#include "weir/runtime/failure.hpp"

namespace weir::detail {

void Failure::note(const std::exception_ptr& error) noexcept {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = error;
  is_set_.store(error_ != nullptr, std::memory_order::relaxed);
}

void Failure::replace(const std::exception_ptr& error) noexcept {
  const std::lock_guard lock(mutex_);
  error_ = error;
  is_set_.store(error_ != nullptr, std::memory_order::relaxed);
}

std::exception_ptr Failure::get() const noexcept {
  const std::lock_guard lock(mutex_);
  return error_;
}

std::string describe_failure(const std::exception_ptr& error) {
  if (!error) return {};
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return *known.what() != '\0' ? known.what() : "an exception with no message";
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

}  // namespace weir::detail
