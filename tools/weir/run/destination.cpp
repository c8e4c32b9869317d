#include "run/destination.hpp"

#include <utility>

#include "io/arrow/file_writer.hpp"
#include "query/keying.hpp"
#include "run/result_forms.hpp"

namespace weir::cli {

Destination::Destination(std::unique_ptr<OutputFile> file, std::shared_ptr<Outbox> outbox,
                         Collector* collector)
    : file_(std::move(file)),
      is_terminal_(file_->is_terminal()),
      outbox_(std::move(outbox)),
      collector_(collector) {
  file_->observe([this](std::string_view bytes) {
    if (!is_arrow_) written_.add(bytes);
  });
}

void Destination::begin(const BoundQuery& bound) {
  const bool continues = writer_ && !file_->rewind();
  if (continues) writer_->flush();
  rows_ = 0;
  choose_style(bound, !continues);
  if (!continues) start_file(bound);
  sent_.begin(bound.query.output, style_);
  if (continues && sent_.to_retrace() > 0) {
    console::note("the first " + counted(sent_.to_retrace(), "row") +
                  " had gone out already, with the narrower type");
  }
  start_writer(bound);
}

void Destination::choose_style(const BoundQuery& bound, bool has_header) {
  style_ = bound.output_style(is_terminal_ ? OutputFormat::table : OutputFormat::csv, has_header);
  is_arrow_ = bound.input.settings.has_arrow_output();
}

void Destination::start_file(const BoundQuery& bound) {
  written_ = RowCounter(style_.format);
  sent_ = {};
  rows_before_file_ = rows_;
  may_retrace_ = !outbox_ && !is_arrow_ && bound.input.source->info().can_reopen && !file_->can_rewind() &&
                 style_.format != OutputFormat::none;
}

void Destination::start_writer(const BoundQuery& bound) {
  if (outbox_) {
    outbox_->begin(bound.query.output, keying_of(bound.query, bound.input.source->info().columns).output_key,
                   style_);
    writer_ = outbox_;
  } else if (collector_ != nullptr) {
    writer_ = collector_->begin(bound);
  } else if (is_arrow_) {
    writer_ =
        make_arrow_writer(*file_, bound.query.output, arrow_style(bound.input.settings), result_forms(bound));
  } else {
    writer_ = make_row_writer(*file_, bound.query.output, style_);
  }
}

void Destination::save(Saver& saver) {
  // A file is cut back to this length, so there a table's rows can go on waiting to be lined up.
  if (!file_->can_rewind() || is_arrow_) writer_->flush();
  file_->flush();
  saver.put(file_->sent(), rows_, rows_written());
  sent_.save(saver);
  saver.put_record([&] {
    if (file_->can_rewind()) writer_->save(saver);
  });
}

void Destination::load(Loader& saved, const BoundQuery& bound, bool is_same_file) {
  const auto bytes = saved.get<std::uint64_t>();
  saved.read(rows_);
  const auto written = saved.get<std::uint64_t>();
  if (is_same_file && !file_->can_rewind()) file_->continue_after(bytes);
  choose_style(bound, file_->sent() == 0 || is_terminal_);
  start_file(bound);
  written_.continue_after(is_same_file ? written : rows_, !style_.header);
  sent_.load(saved, bound.query.output, style_);
  if (!is_same_file) sent_ = {};
  may_retrace_ &= is_same_file;
  start_writer(bound);
  if (Loader own = saved.record(); is_same_file && !own.is_done()) writer_->load(own);
}

void Destination::repeat_stop() {
  if (!file_->can_rewind()) file_->mute();
  if (outbox_) writer_ = make_row_writer(*file_, {}, {OutputFormat::none});
}

void Destination::flush() {
  if (is_terminal_ && std::exchange(rows_flushed_, rows_) != rows_) console::clear_status();
  writer_->flush();
  file_->flush();
  if (style_.format != OutputFormat::none) file_->check_reader();
}

void Destination::close() {
  console::clear_status();
  has_failed_to_close_ = true;
  if (writer_) writer_->finish();
  if (outbox_) outbox_->finish();
  file_->close();
  has_failed_to_close_ = false;
}

void Destination::show_blank_rows() const {
  if (!writer_ || writer_->blank_rows() == 0) return;
  console::note("wrote " + counted(writer_->blank_rows(), "row") +
                " of only nulls, which readers of CSV skip as blank; --format jsonl has no such rows");
}

std::uint64_t Destination::rows_written() const noexcept {
  if (outbox_) return outbox_->rows_sent();
  if (is_arrow_) return has_failed_to_close_ ? rows_before_file_ : rows_;
  return style_.format == OutputFormat::none ? rows_ : written_.rows();
}

std::string Destination::name() const {
  return style_.format == OutputFormat::none ? "nowhere" : file_->name();
}

}  // namespace weir::cli
