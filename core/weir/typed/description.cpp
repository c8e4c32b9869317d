#include "weir/typed/description.hpp"

#include <array>
#include <charconv>

namespace weir::detail {

Description::Description(std::size_t event_bytes)
    : text("events of " + std::to_string(event_bytes) + " bytes") {}

void Description::step(const char* name) { text.append(", ").append(name); }

void Description::setting(const char* name, std::int64_t value) {
  text.append(" ").append(name).append("=").append(std::to_string(value));
}

void Description::fraction(double value) {
  std::array<char, 32> digits{};
  text.append(" ").append(digits.data(),
                          std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

void Description::member(const char* kind, std::size_t bytes, std::ptrdiff_t offset) {
  text.append(" ").append(kind).append(std::to_string(bytes)).append("@").append(std::to_string(offset));
}

}  // namespace weir::detail
