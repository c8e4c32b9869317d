// One input of text: finding its dialect, sampling it, and getting back to its first row.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/csv/csv_dialect.hpp"
#include "io/infer/text_format.hpp"
#include "io/source/content.hpp"
#include "io/source/stored_input.hpp"

namespace weir::detail {

class TextInput {
 public:
  /// Adds its dialect and notes to `info`. Throws InputError and OptionError.
  TextInput(StoredInput stored, Content content, const SourceOptions& options, SourceInfo& info);

  /// Once, before `rows`. A file is closed afterwards, so that a run may have thousands.
  Survey take_survey(const SourceOptions& options, std::size_t sample_bytes);

  /// Gets to the first row, or to the anchor of the bookmark, and says in `start` where that is. On `data`,
  /// `rows` is the text from there on.
  Flow find_rows(Anchor& start, Deadline deadline);
  ByteStream& rows() noexcept { return *bytes_; }
  /// After the end of `rows`. True if the input is a log that goes on in another part.
  bool move_on();

  /// May be null.
  [[nodiscard]] Bookmark* bookmark() const noexcept { return stored_.bookmark.get(); }
  /// Null unless it is a partition of a topic.
  [[nodiscard]] const MessageStream* messages() const noexcept { return stored_.messages.get(); }
  /// Then its last line cannot be half written.
  [[nodiscard]] bool is_compressed() const noexcept { return is_compressed_; }
  [[nodiscard]] bool may_leave_last_line() const noexcept {
    return bookmark() != nullptr && bookmark()->may_leave_last_line && !is_compressed_;
  }

  [[nodiscard]] const std::string& name() const noexcept { return stored_.name; }
  [[nodiscard]] bool is_live() const noexcept { return stored_.live; }
  [[nodiscard]] bool is_followed() const noexcept { return stored_.log != nullptr; }
  [[nodiscard]] SkippedLines skipped() const noexcept { return skipped_; }
  [[nodiscard]] bool has_heading() const noexcept { return !heading_.empty(); }
  /// What to do if that line is bad because the header is longer. Empty unless it looks so.
  [[nodiscard]] std::string advice_on_top(std::uint64_t line) const {
    return line <= doubtful_until_ ? header_advice_ : "";
  }
  [[nodiscard]] bool was_interrupted() const noexcept { return interrupted_; }
  [[nodiscard]] InputFormat kind() const noexcept { return kind_; }
  [[nodiscard]] const TextFormat& format() const noexcept { return *format_; }
  [[nodiscard]] std::uint64_t stored_bytes() const noexcept { return stored_bytes_; }

 private:
  CsvDialect find_dialect(const SourceOptions& options);
  void sample(Survey& survey, std::optional<std::size_t> enough, const SourceOptions& options);
  void reopen();
  Flow find_top_of_part(Anchor& start, Deadline deadline);
  [[nodiscard]] std::string_view respelled_header() const;
  void keep_opening();
  [[noreturn]] void fail_as_changed() const;

  StoredInput stored_;
  InputFormat kind_;
  std::unique_ptr<Lookahead> bytes_;
  std::unique_ptr<TextFormat> format_;
  SkippedLines skipped_;
  std::uint64_t lines_to_skip_ = 0;   // Still, at the top of a later part.
  std::string heading_;               // What is above the first row, and not skipped.
  std::uint64_t doubtful_until_ = 0;  // As in CsvDialect, like the next.
  std::string header_advice_;
  char delimiter_ = ',';
  std::uint64_t first_line_ = 1;
  std::uint64_t stored_bytes_;
  bool is_compressed_ = false;
  bool is_later_part_;  // Of a log, so it need not begin with `heading_`.
  bool interrupted_ = false;
};

}  // namespace weir::detail
