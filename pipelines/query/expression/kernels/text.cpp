#include "query/expression/kernels/text.hpp"

namespace weir::detail::expr::kernels {
namespace {

std::size_t character_size(std::string_view text, std::size_t at) {
  std::size_t end = at + 1;
  while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) ++end;
  return end - at;
}

// On a mismatch only the latest % needs to take more, so the cost is at worst the product of the sizes.
bool is_like(std::string_view text, std::string_view pattern, std::string_view escape) {
  std::size_t at = 0;
  std::size_t next = 0;
  std::size_t retry_at = 0;
  std::size_t retry_next = std::string_view::npos;
  while (at < text.size() || next < pattern.size()) {
    const bool escaped =
        !escape.empty() && pattern.substr(next).starts_with(escape) && next + escape.size() < pattern.size();
    const std::size_t symbol = escaped ? next + escape.size() : next;
    const bool more = symbol < pattern.size();
    if (more && !escaped && pattern[symbol] == '%') {
      retry_next = ++next;
      retry_at = at;
    } else if (more && at < text.size() && !escaped && pattern[symbol] == '_') {
      at += character_size(text, at);
      ++next;
    } else if (more && at < text.size() && pattern[symbol] == text[at]) {
      ++at;
      next = symbol + 1;
    } else if (retry_next != std::string_view::npos && retry_at < text.size()) {
      at = retry_at += character_size(text, retry_at);
      next = retry_next;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

String join(Call call, String left, String right) { return {call.text().join(left.view(), right.view())}; }

bool like_with_escape(String text, String pattern, String escape) {
  return is_like(text.view(), pattern.view(), escape.view());
}

}  // namespace weir::detail::expr::kernels
