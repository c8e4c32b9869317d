#include "input/rejects.hpp"

#include "console.hpp"
#include "io/output/escape.hpp"
#include "stream/disorder.hpp"

namespace weir::cli {

void Rejects::start_again() {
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

void Rejects::save(Saver& saver) {
  flush();
  saver.put(file_ ? file_->sent() : 0);
  listed_.save(saver);
}

void Rejects::load(Loader& saved) {
  const auto sent = saved.get<std::uint64_t>();
  if (file_ && !file_->can_rewind()) file_->continue_after(sent);
  listed_.load(saved);
}

void Rejects::warn(const BadRows& bad, bool is_job) const {
  if (file_ && file_->lost_reader()) console::note("the reader of --rejects left, so the list is cut short");
  if (bad.count() == 0) return;
  console::warning("skipped " + counted(bad.count(), "bad row") +
                   (file_    ? ", listed in " + file_->name()
                    : is_job ? "; a job that starts with --rejects FILE lists them"
                             : "; --rejects FILE would list them") +
                   "\n  the first: " + bad.first());
}

void Rejects::add(const Reject& reject) {
  const auto& [is_late, row, column, cause] = reject;
  const std::string_view kind = is_late ? "late" : "skipped";
  const bool is_new = !listed_.is_retracing();
  listed_.add(kind);
  listed_.add(row.origin.file);
  listed_.add(row.origin.line);
  if (!listed_.end_item()) diverge();
  if (!is_new) return;
  const Origin& origin = row.origin;
  const std::string place = origin.partition < 0 ? ",\"line\":" + std::to_string(origin.line)
                                                 : ",\"partition\":" + std::to_string(origin.partition) +
                                                       ",\"offset\":" + std::to_string(origin.line - 1);
  file_->write("{\"kind\":" + json_string(kind) + ",\"file\":" + json_string(origin.file) + place +
               ",\"column\":" + (column.empty() ? "null" : json_string(column)) +
               ",\"reason\":" + json_string(cause) + ",\"row\":" + json_string(row.text) + "}\n");
}

void warn_of(const LateRows& late) {
  const bool one = late.count() == 1;
  console::warning(counted(late.count(), "late row") + " came after " + (one ? "its" : "their") +
                   " windows had closed, and " + (one ? "was" : "were") + " left out\n  " +
                   (one ? "it" : "the worst") + " was " + late.explain_worst() + "\n  --lateness " +
                   duration_text(late.worst_delay()) + " would have kept " + (one ? "it" : "them") +
                   ", and so would " + reorder_option(late.worst_delay()) +
                   "\n  if the clock jumped by mistake, see --max-jump");
}

}  // namespace weir::cli
