#include "run/destination.hpp"

#include <algorithm>
#include <utility>

#include "paths.hpp"

namespace weir::cli {

Destination::Destination(const Arguments& arguments)
    : file_(open_output(arguments.find("output").value_or("-"))), is_terminal_(file_->is_terminal()) {}

void Destination::begin(const Job& job) {
  const bool continues = writer_ && !file_->rewind();
  if (continues) {
    writer_->flush();
    rows_beyond_recall_ = std::max(rows_beyond_recall_, rows_);
    console::note("the first " + counted(rows_beyond_recall_, "row") +
                  " had gone out already, with the narrower type");
  }
  rows_ = 0;
  const Settings& settings = job.input.settings;
  style_ = {.format = settings.format.value_or(is_terminal_ ? OutputFormat::table : OutputFormat::csv),
            .time = job.input.time_style(),
            .meta = settings.meta,
            .escape_formulas = settings.escape_formulas,
            .header = !continues};
  writer_ = make_row_writer(*file_, job.query.output, style_);
}

void Destination::flush() {
  if (is_terminal_ && std::exchange(rows_flushed_, rows_) != rows_) console::clear_status();
  writer_->flush();
  file_->flush();
  if (style_.format != OutputFormat::none) file_->check_reader();
}

void Destination::close() {
  console::clear_status();
  writer_->finish();
  file_->close();
}

std::string Destination::name() const {
  return style_.format == OutputFormat::none ? "nowhere" : file_->name();
}

}  // namespace weir::cli
