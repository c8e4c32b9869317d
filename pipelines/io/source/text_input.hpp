// One input of text: finding its dialect, sampling it, and getting back to its first row.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/infer/text_format.hpp"
#include "io/source/content.hpp"
#include "io/source/stored_input.hpp"

namespace weir::detail {

class TextInput {
 public:
  /// Adds its dialect and notes to `info`. Throws InputError and OptionError.
  TextInput(StoredInput stored, Content content, const SourceOptions& options, SourceInfo& info);

  /// Once, before `rows`. A file is closed afterwards, so that a run may have thousands.
  Survey take_survey(const SourceOptions& options);

  /// The text from the first row on.
  ByteStream& rows();
  void close() noexcept { bytes_.reset(); }

  [[nodiscard]] const std::string& name() const noexcept { return stored_.name; }
  [[nodiscard]] bool is_live() const noexcept { return stored_.live; }
  [[nodiscard]] bool was_interrupted() const noexcept { return interrupted_; }
  [[nodiscard]] const TextFormat& format() const noexcept { return *format_; }
  [[nodiscard]] std::uint64_t first_line() const noexcept { return first_line_; }
  [[nodiscard]] std::uint64_t stored_bytes() const noexcept { return stored_bytes_; }

 private:
  void sample(Survey& survey, bool scan_whole, int interrupt_fd);

  StoredInput stored_;
  InputFormat kind_;
  std::unique_ptr<Lookahead> bytes_;
  std::unique_ptr<TextFormat> format_;
  std::size_t data_offset_ = 0;
  std::uint64_t first_line_ = 1;
  std::uint64_t stored_bytes_;
  bool interrupted_ = false;
};

}  // namespace weir::detail
