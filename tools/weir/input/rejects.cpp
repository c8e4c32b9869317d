#include "input/rejects.hpp"

#include "console.hpp"
#include "io/output/escape.hpp"

namespace weir::cli {

std::string describe_fault(const Input& input, std::size_t index, const Fault& fault) {
  return input.place(input.source->origin(index)) +
         (fault.column.empty() ? "" : ", column " + printable(fault.column)) + ": " + fault.cause;
}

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
  skipped_ = 0;
  if (file_ && file_->rewind()) listed_ = {};
  listed_.retrace();
}

void Rejects::check_complete() const {
  if (listed_.is_retracing()) diverge();
}

void Rejects::diverge() const { throw Diverged(counted(listed_.length(), "line") + " of --rejects"); }

void Rejects::flush() {
  if (file_) file_->flush();
}

void Rejects::close() {
  if (file_) file_->close();
}

void Rejects::warn() const {
  if (file_ && file_->lost_reader()) console::note("the reader of --rejects left, so the list is cut short");
  if (skipped_ == 0) return;
  console::warning("skipped " + counted(skipped_, "bad row") +
                   (file_ ? ", listed in " + file_->name() : "; --rejects FILE would list them") +
                   "\n  the first: " + first_skipped_);
}

void Rejects::write(std::string_view kind, const RawRow& row, std::string_view column,
                    std::string_view cause) {
  const bool is_new = !listed_.is_retracing();
  listed_.add(kind);
  listed_.add(row.origin.file);
  listed_.add(row.origin.line);
  if (!listed_.end_item()) diverge();
  if (!is_new) return;
  file_->write("{\"kind\":" + json_string(kind) + ",\"file\":" + json_string(row.origin.file) +
               ",\"line\":" + std::to_string(row.origin.line) +
               ",\"column\":" + (column.empty() ? "null" : json_string(column)) +
               ",\"reason\":" + json_string(cause) + ",\"row\":" + json_string(row.text) + "}\n");
}

}  // namespace weir::cli
