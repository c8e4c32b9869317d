// A buffered file that never loses a byte in silence.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace weir::detail {

/// A file could not be created or written. The message names it and says how far the writing got.
class WriteError : public std::system_error {
 public:
  WriteError(int error, const std::string& file, const std::string& what)
      : std::system_error(error, std::generic_category(), what), file_(file) {}

  [[nodiscard]] std::string_view file() const noexcept { return file_.what(); }

 private:
  std::runtime_error file_;  // Unlike a string, it is copied without throwing.
};

/// Every operation that reaches the kernel throws WriteError when it fails.
class OutputFile {
 public:
  enum class Descriptor : std::uint8_t { borrowed, owned };

  /// Creates the file, or empties it.
  explicit OutputFile(std::string path);
  /// An owned descriptor is closed with this, and must be at the start of its file.
  OutputFile(int descriptor, std::string name, Descriptor use = Descriptor::borrowed);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Drops what is still buffered, because it could not report a failure: call `close`.
  ~OutputFile();

  /// Room for `bytes` more. Pass the end of what was put there to `commit`.
  [[nodiscard]] char* reserve(std::size_t bytes) {
    if (buffer_.size() - used_ < bytes) [[unlikely]] {
      make_room(bytes);
    }
    return buffer_.data() + used_;
  }
  void commit(const char* end) noexcept { used_ = static_cast<std::size_t>(end - buffer_.data()); }

  void write(std::string_view bytes);
  void flush();
  void close();
  /// Fails now, as the next write would, if this is a pipe that nobody reads any more.
  void check_reader();

  /// Takes back everything written. False, changing nothing, if some of it is beyond recall.
  [[nodiscard]] bool rewind();
  /// Whether that stays possible, however much is written.
  [[nodiscard]] bool can_rewind() const noexcept;

  /// How many bytes the kernel has taken.
  [[nodiscard]] std::uint64_t sent() const noexcept { return sent_; }
  /// Before the first write: so many went out in an earlier run. A file that can be rewound is cut to them.
  void continue_after(std::uint64_t bytes);
  /// What follows has gone out in an earlier run too, and is only counted.
  void mute() noexcept { is_muted_ = true; }

  /// Shows `observer` the bytes as the kernel takes them, and so none that it refused.
  void observe(std::function<void(std::string_view)> observer) { observer_ = std::move(observer); }

  /// If this is a pipe and its reader leaves, the rest is dropped instead of failing.
  void outlive_reader() noexcept { outlives_reader_ = true; }
  [[nodiscard]] bool lost_reader() const noexcept { return lost_reader_; }

  [[nodiscard]] bool is_terminal() const noexcept;
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  void make_room(std::size_t bytes);
  void send(std::string_view bytes);
  [[noreturn]] void fail(int error);

  std::string name_;
  std::vector<char> buffer_;
  std::function<void(std::string_view)> observer_;
  std::size_t used_ = 0;
  std::uint64_t sent_ = 0;
  int descriptor_;
  int error_ = 0;  // Kept, so that no later write can succeed and leave a hole.
  bool owned_;
  bool outlives_reader_ = false;
  bool lost_reader_ = false;
  bool is_muted_ = false;
};

}  // namespace weir::detail
