#include "live_stream.hpp"

#include <algorithm>
#include <utility>

#include "host/column_values.hpp"
#include "io/bytes/encoding.hpp"
#include "io/typed/typed_source.hpp"
#include "run/result_forms.hpp"
#include "run/summary.hpp"
#include "stream/bad_rows.hpp"
#include "stream/binding.hpp"

namespace weir::python {
namespace {

using std::chrono::nanoseconds;

Stream start(const std::string& text, const std::string& schema, const cli::Settings& settings,
             const std::optional<std::string>& checkpoint) {
  StreamOptions options{.time = settings.source.time_column.value_or(""),
                        .lateness = nanoseconds{settings.lateness.value_or(0)},
                        .skip_bad_rows = settings.skip_bad_rows,
                        .engine = settings.engine,
                        .time_unit = nanoseconds{settings.source.time.unit.value_or(1)}};
  if (settings.max_jump) options.max_jump = nanoseconds{*settings.max_jump};
  if (settings.system_time)
    throw OptionError("time: a Stream takes its times from a column, and from advance_to");
  return checkpoint ? Stream::resume(*checkpoint, text, schema, options) : Stream(text, schema, options);
}

/// The schema also declares the parts of arrays' elements, which are not pushed.
SourceOptions reading_of(const std::string& text, const std::string& schema, const cli::Settings& settings) {
  const QueryOutline outline = outline_query(text);
  SourceOptions reading;
  reading.schema = parse_schema(schema, "schema");
  std::erase_if(reading.schema, [&](const Column& column) {
    return owner_of(columns_meant_by(column.name, outline.unnestings).front(), outline.unnestings) != nullptr;
  });
  reading.shares_schema = true;  // A column that is missing gets a plainer message than the option's.
  reading.time.unit = settings.source.time.unit.value_or(1);
  reading.query = text;
  return reading;
}

std::vector<OutputColumn> in_slots(const std::vector<Column>& columns) {
  const InputLayout layout = whole_layout(columns.size(), false);
  std::vector<OutputColumn> placed;
  placed.reserve(columns.size());
  for (const Column& column : columns)
    placed.push_back({column.name, column.type, layout.columns[placed.size()]});
  return placed;
}

std::vector<Column> results_of(const Stream& stream) {
  std::vector<Column> columns;
  for (const StreamField& field : stream.schema())
    columns.push_back({field.name, parse_schema("column " + field.type).front().type});
  return columns;
}

StreamColumn part_of(const StreamColumn& whole, Type type, std::size_t first, std::size_t count) {
  return with_value_type(type, [&]<class T>(ValueType<T> /*value*/) {
    return StreamColumn(whole.values<T>().subspan(first, count), whole.nulls().subspan(first, count));
  });
}

}  // namespace

LiveStream::LiveStream(const std::string& text, const std::string& schema, const cli::Arguments& arguments,
                       const std::optional<std::string>& checkpoint)
    : settings_(arguments),
      stream_(start(text, schema, settings_, checkpoint)),
      clock_(settings_.source.time_column ? settings_.source.time_column : clock_of(outline_query(text))),
      reading_(reading_of(text, schema, settings_)),
      pushed_(in_slots(reading_.schema)),
      output_(in_slots(results_of(stream_))),
      given_(results_of(stream_), std::nullopt) {
  given_.bind(whole_layout(output_.size(), false));
}

/// In the order and the types of the schema.
StreamRows LiveStream::columns_of(MemoryTable& table) {
  std::vector<std::unique_ptr<TypedReader>> readers;
  readers.push_back(table.read(reading_));
  const std::unique_ptr<Source> source = std::move(open_typed(std::move(readers), reading_).front());
  const std::vector<Column>& own = source->info().columns;
  InputLayout layout{1, std::vector<Slot>(own.size(), kNoSlot)};
  for (const Column& declared : reading_.schema) {
    const auto place = find_column(own, declared.name);
    if (!place)
      throw OptionError(table.name() + " has no column " + cite(declared.name) + ", and the schema does");
    layout.columns[*place] = add_slot(layout.width);
  }
  source->bind(layout);
  pushed_.clear();
  for (Batch batch; (batch = source->read(kForever)).step != Step::end;) {
    if (batch.step == Step::bad_row) {
      if (!settings_.skip_bad_rows) throw RefusedRow(describe_fault(*source, 0, source->fault()));
      ++misfits_;
      continue;
    }
    for (std::size_t i = 0; i < batch.count; ++i) pushed_.add({batch.rows + i * layout.width});
  }
  builder(cli::zone_of_results(own, clock_ ? find_column(own, *clock_) : std::nullopt, "UTC"));
  return pushed_.show();
}

Results LiveStream::push(MemoryTable& table, const std::function<void()>& check_interrupt) {
  constexpr std::size_t kAtOnce = std::size_t{1} << 16U;
  const StreamRows all = columns_of(table);
  std::vector<StreamColumn> part;
  for (std::size_t first = 0; first == 0 || first < all.size; first += kAtOnce) {
    if (first > 0) check_interrupt();
    part.clear();
    for (const Column& column : reading_.schema)
      part.push_back(
          part_of(all.columns[part.size()], column.type, first, std::min(kAtOnce, all.size - first)));
    keep(stream_.push(part));
  }
  return take_kept();
}

Results LiveStream::advance_to(const std::string& time) {
  keep(stream_.advance_to(parse_time(time, reading_.time, "advance_to")));
  return take_kept();
}

Results LiveStream::stop(Incomplete incomplete) {
  keep(stream_.stop(incomplete));
  return take_kept();
}

BatchBuilder& LiveStream::builder(std::string zone) {
  if (builder_) return *builder_;
  return builder_.emplace(
      output_, cli::arrow_style(settings_), ResultForms{.zone = std::move(zone)}, kBatchRows,
      [this](std::shared_ptr<const ArrayData> batch) { kept_.push_back(std::move(batch)); });
}

void LiveStream::keep(const StreamRows& rows) {
  BatchBuilder& results = builder();
  const std::size_t width = whole_layout(output_.size(), false).width;
  given_.lend(rows.columns);
  std::size_t done = 0;
  for (Batch batch; (batch = given_.read(kNoWait)).step == Step::rows;) {
    for (std::size_t i = 0; i < batch.count; ++i, ++done) {
      results.write(
          {batch.rows + i * width, clock_ ? rows.time[done] : kDawn, rows.op[done], rows.partial[done] != 0});
    }
  }
}

Results LiveStream::take_kept() {
  builder().flush();
  return {builder().fields(), std::exchange(kept_, {})};
}

std::string LiveStream::stats() const {
  const Report report = stream_.report();
  return cli::stats_of({.report = report,
                        .skipped = stream_.skipped() + misfits_,
                        .rows_written = report.rows,
                        .window_name = {},
                        .destination = {},
                        .error = report.error.empty() ? std::nullopt : std::optional(report.error)});
}

}  // namespace weir::python
