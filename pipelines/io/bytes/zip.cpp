#include "io/bytes/zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <exception>
#include <new>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"

namespace weir::detail {
namespace {

/// libarchive gives names in the thread's locale, and drops one that it cannot spell there.
class Utf8Locale {
 public:
  Utf8Locale() noexcept : own_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(own_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(before_);
    if (own_ != nullptr) freelocale(own_);
  }

 private:
  locale_t own_;
  locale_t before_;
};

/// Reads from front to back, never from the index at the end, so that a pipe or a cut archive will do.
class ZipStream final : public ByteStream {
 public:
  ZipStream(std::unique_ptr<ByteStream> inner, std::string name)
      : inner_(std::move(inner)), name_(std::move(name)) {
    if (!archive_) throw std::bad_alloc();
    archive_read_support_format_zip_streamable(archive_.get());
  }

  Received read(std::span<char> into, Deadline /*deadline*/) override {
    if (failure_) std::rethrow_exception(failure_);
    try {
      return read_file(into);
    } catch (const InputError&) {
      if (interrupted_) return {Flow::interrupted};
      failure_ = std::current_exception();
      throw;
    }
  }

  [[nodiscard]] Progress progress() const override { return inner_->progress(); }

  /// The name of the next file, past folders and what macOS adds.
  std::optional<std::string> next_file() {
    const Utf8Locale locale;
    if (!std::exchange(is_open_, true))
      check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status != ARCHIVE_WARN) check(status);  // A name that is not UTF-8 is no fault.
      const char* const spelled = archive_entry_pathname(entry);
      const std::string path = spelled != nullptr ? spelled : "?";
      if (archive_entry_filetype(entry) == AE_IFDIR || path.starts_with("__MACOSX/") ||
          path.ends_with(".DS_Store"))
        continue;
      is_encrypted_ = archive_entry_is_encrypted(entry) != 0;
      return path;
    }
  }

  [[noreturn]] void refuse_second(const std::string& first, const std::string& second) const {
    refuse_spreadsheet(first);
    throw InputError(name_ + " holds more than one file, " + cite(first) + " and " + cite(second) +
                     " among them; unzip it, and name those to read");
  }

 private:
  void refuse_spreadsheet(const std::string& path) const {
    if (path == "[Content_Types].xml" || path == "mimetype" || path.starts_with("_rels/") ||
        path.starts_with("xl/") || path.starts_with("docProps/"))
      throw InputError(name_ + " is a spreadsheet; save it as CSV");
  }

  Received read_file(std::span<char> into) {
    if (interrupted_) return {Flow::interrupted};
    if (!is_open_) {
      file_ = next_file();
      if (!file_) throw InputError(name_ + " is a zip archive that holds no file");
      refuse_spreadsheet(*file_);
      if (is_encrypted_) throw InputError(name_ + " is encrypted; unzip it first");
    }
    while (block_.empty()) {
      if (!file_) return {Flow::end};
      const void* data = nullptr;
      std::size_t size = 0;
      la_int64_t offset = 0;
      const int status = archive_read_data_block(archive_.get(), &data, &size, &offset);
      if (status != ARCHIVE_EOF) {
        check(status);
        block_ = {static_cast<const char*>(data), size};
        continue;
      }
      if (const auto second = next_file()) refuse_second(*file_, *second);
      file_.reset();
    }
    const std::size_t size = block_.copy(into.data(), into.size());
    block_.remove_prefix(size);
    return {Flow::data, size};
  }

  static la_ssize_t supply(archive* /*archive*/, void* stream, const void** data) noexcept {
    auto& self = *static_cast<ZipStream*>(stream);
    try {
      const Received received = self.inner_->read(self.buffer_, kForever);
      self.interrupted_ = received.flow == Flow::interrupted;
      self.has_ended_ = received.flow == Flow::end;
      self.taken_ += received.size;
      *data = self.buffer_.data();
      return self.interrupted_ ? -1 : static_cast<la_ssize_t>(received.size);
    } catch (...) {
      self.failure_ = std::current_exception();  // It must not pass through C.
      return -1;
    }
  }

  void check(int status) const {
    if (status == ARCHIVE_OK) return;
    if (failure_) std::rethrow_exception(failure_);
    if (has_ended_) throw InputError(name_ + ": the zip data is cut short at byte " + std::to_string(taken_));
    const char* const cause = archive_error_string(archive_.get());
    throw InputError(name_ + ": the zip data cannot be read past byte " +
                     std::to_string(archive_filter_bytes(archive_.get(), -1)) + " (" +
                     escaped(trimmed(cause != nullptr ? cause : "it is damaged")) + ")");
  }

  std::unique_ptr<ByteStream> inner_;
  std::string name_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10U);
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
  std::optional<std::string> file_;  // While it has more.
  std::string_view block_;
  std::uint64_t taken_ = 0;
  bool is_open_ = false;
  bool is_encrypted_ = false;
  bool has_ended_ = false;
  bool interrupted_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<ByteStream> decode_zip(std::unique_ptr<ByteStream> bytes, const std::string& name) {
  return std::make_unique<ZipStream>(std::move(bytes), name);
}

void require_one_zipped_file(std::unique_ptr<ByteStream> bytes, const std::string& name) {
  ZipStream zip(std::move(bytes), name);
  std::optional<std::string> first;
  std::optional<std::string> second;
  try {
    first = zip.next_file();
    if (first) second = zip.next_file();
  } catch (const InputError&) {
    return;
  }
  if (first && second) zip.refuse_second(*first, *second);
}

}  // namespace weir::detail
