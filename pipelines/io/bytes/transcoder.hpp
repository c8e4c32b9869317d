// Text in another encoding, turned into UTF-8 by the C library.
#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace weir::detail {

class Transcoder {
 public:
  /// `from` is a name that iconv knows. Throws InputError if the system lacks that encoding.
  explicit Transcoder(const char* from);
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() { ::iconv_close(state_); }

  /// Takes from `bytes` all that it can. True if it stopped at an invalid sequence, and not at the end or at
  /// a character that is cut short.
  bool append(std::string_view& bytes, std::string& text);

 private:
  iconv_t state_;
};

}  // namespace weir::detail
