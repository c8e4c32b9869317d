#include "weir/typed/window_specs.hpp"

namespace weir::detail {

void refuse(const char* window, const char* cause) {
  throw std::invalid_argument(std::string(window) + ": " + cause);
}

std::uint64_t Checker::length(std::int64_t given) const {
  if (given < 1) refuse(window, ("the length must be at least 1, not " + std::to_string(given)).c_str());
  return static_cast<std::uint64_t>(given);
}

Time Checker::span(Span given) const {
  if (given.nanoseconds < 1 || given.nanoseconds == kNever)
    refuse(window, "a duration must be from 1 ns to 292 years");
  return given.nanoseconds;
}

}  // namespace weir::detail
