#include "run/destination.hpp"

#include <utility>

namespace weir::cli {

Destination::Destination(std::unique_ptr<OutputFile> file)
    : file_(std::move(file)), is_terminal_(file_->is_terminal()) {
  file_->observe([this](std::string_view bytes) { written_.add(bytes); });
}

void Destination::begin(const BoundQuery& bound) {
  const bool continues = writer_ && !file_->rewind();
  if (continues) writer_->flush();
  rows_ = 0;
  const Settings& settings = bound.input.settings;
  style_ = {.format = settings.format.value_or(is_terminal_ ? OutputFormat::table : OutputFormat::csv),
            .time = bound.input.time_style(),
            .meta = settings.meta,
            .escape_formulas = settings.escape_formulas,
            .header = !continues};
  if (!continues) {
    written_ = RowCounter(style_.format);
    sent_ = {};
    may_retrace_ =
        bound.input.source->info().can_reopen && !file_->can_rewind() && style_.format != OutputFormat::none;
  }
  sent_.begin(bound.query.output, style_);
  if (continues) {
    console::note("the first " + counted(sent_.to_retrace(), "row") +
                  " had gone out already, with the narrower type");
  }
  writer_ = make_row_writer(*file_, bound.query.output, style_);
}

void Destination::flush() {
  if (is_terminal_ && std::exchange(rows_flushed_, rows_) != rows_) console::clear_status();
  writer_->flush();
  file_->flush();
  if (style_.format != OutputFormat::none) file_->check_reader();
}

void Destination::close() {
  console::clear_status();
  if (writer_) writer_->finish();
  file_->close();
}

void Destination::show_blank_rows() const {
  if (!writer_ || writer_->blank_rows() == 0) return;
  console::note("wrote " + counted(writer_->blank_rows(), "row") +
                " of only nulls, which readers of CSV skip as blank; --format jsonl has no such rows");
}

std::uint64_t Destination::rows_written() const noexcept {
  return style_.format == OutputFormat::none ? rows_ : written_.rows();
}

std::string Destination::name() const {
  return style_.format == OutputFormat::none ? "nowhere" : file_->name();
}

}  // namespace weir::cli
