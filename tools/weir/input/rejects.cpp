#include "input/rejects.hpp"

#include <algorithm>

#include "console.hpp"
#include "io/output/escape.hpp"
#include "paths.hpp"

namespace weir::cli {

std::string describe_fault(const Input& input, std::size_t index, const Fault& fault) {
  return input.place(input.source->origin(index)) +
         (fault.column.empty() ? "" : ", column " + printable(fault.column)) + ": " + fault.cause;
}

Rejects::Rejects(const Arguments& arguments) : file_(open_output(arguments, "rejects")) {}

void Rejects::add_bad(const Input& input, std::size_t index, const Fault& fault) {
  if (!input.settings.skip_bad_rows) {
    throw InputError(describe_fault(input, index, fault) +
                     "\n  (--on-error skip counts bad rows and goes on)");
  }
  if (skipped_++ == 0) first_skipped_ = describe_fault(input, index, fault);
  if (file_)
    write("skipped", {input.source->origin(index), input.source->raw(index)}, fault.column, fault.cause);
}

void Rejects::add_late(const RawRow& row, std::string_view cause) { write("late", row, {}, cause); }

void Rejects::start_again() {
  if (file_ && !file_->rewind()) lines_beyond_recall_ = std::max(lines_beyond_recall_, lines_);
  lines_ = skipped_ = 0;
}

void Rejects::flush() {
  if (file_) file_->flush();
}

void Rejects::close() {
  if (file_) file_->close();
}

void Rejects::warn() const {
  if (skipped_ == 0) return;
  console::warning("skipped " + counted(skipped_, "bad row") +
                   (file_ ? ", listed in " + file_->name() : "; --rejects FILE would list them") +
                   "\n  the first: " + first_skipped_);
}

void Rejects::write(std::string_view kind, const RawRow& row, std::string_view column,
                    std::string_view cause) {
  if (lines_++ < lines_beyond_recall_) return;
  file_->write("{\"kind\":" + json_string(kind) + ",\"file\":" + json_string(row.origin.file) +
               ",\"line\":" + std::to_string(row.origin.line) +
               ",\"column\":" + (column.empty() ? "null" : json_string(column)) +
               ",\"reason\":" + json_string(cause) + ",\"row\":" + json_string(row.text) + "}\n");
}

}  // namespace weir::cli
