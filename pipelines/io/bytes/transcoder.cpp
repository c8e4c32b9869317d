#include "io/bytes/transcoder.hpp"

#include <cerrno>
#include <cstdint>

#include "io/bytes/errors.hpp"

namespace weir::detail {

Transcoder::Transcoder(const char* from) : state_(::iconv_open("UTF-8", from)) {
  if (reinterpret_cast<std::intptr_t>(state_) == -1)
    throw InputError(std::string("this system's iconv cannot read ") + from + "; convert the input to UTF-8");
}

bool Transcoder::append(std::string_view& bytes, std::string& text) {
  if (bytes.empty()) return false;
  constexpr std::size_t kMostGrowth = 3;
  std::size_t room = kMostGrowth * bytes.size();
  text.resize(text.size() + room);
  char* in = const_cast<char*>(bytes.data());  // It is only read.
  char* out = text.data() + text.size() - room;
  std::size_t left = bytes.size();
  const bool is_invalid = ::iconv(state_, &in, &left, &out, &room) == ~std::size_t{0} && errno == EILSEQ;
  text.resize(text.size() - room);
  bytes.remove_prefix(bytes.size() - left);
  return is_invalid;
}

}  // namespace weir::detail
