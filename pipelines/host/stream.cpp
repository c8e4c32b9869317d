#include "weir/stream.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "host/column_source.hpp"
#include "host/result_columns.hpp"
#include "io/source/element_source.hpp"
#include "io/time/epoch.hpp"
#include "query/parse/diagnostics.hpp"
#include "stream/adapter.hpp"
#include "stream/row_stream.hpp"
#include "weir/checkpoint/file.hpp"

namespace weir {
namespace {

using namespace detail;

std::optional<std::size_t> find_clock(const std::vector<Column>& columns, const QueryOutline& outline,
                                      const StreamOptions& options) {
  const std::optional<std::string>& implied = clock_of(outline);
  if (options.time.empty() && !implied) {
    if (outline.needs_clock || options.max_jump)
      throw std::invalid_argument("time: this needs a clock; name its column in StreamOptions::time");
    return std::nullopt;
  }
  const std::string name = options.time.empty() ? implied.value_or("") : options.time;
  const auto found = find_column(columns, name);
  if (!found) {
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), &Column::name);
    throw std::invalid_argument("time: there is no column " + in_quotes(name) +
                                suggest(name, names, "columns"));
  }
  if (outline.descriptor && find_column(columns, *outline.descriptor) != found)
    throw std::invalid_argument("time: " + in_quotes(name) + " and the DESCRIPTOR name different clocks");
  if (const Type type = columns[*found].type; type != Type::timestamp && type != Type::integer) {
    throw std::invalid_argument("time: " + in_quotes(name) + " is a " + name_of(type) +
                                ", and a clock is a timestamp or a long");
  }
  return found;
}

struct OpenedColumns {
  ColumnSource* lent;  ///< Within `source`.
  std::unique_ptr<Source> source;
};

OpenedColumns open_columns(std::string_view query, std::string_view schema, const StreamOptions& options) {
  const QueryOutline outline = outline_query(query);
  check_lateness(outline, options.lateness.count());
  if (options.max_jump && options.max_jump->count() < 0)
    throw std::invalid_argument("max_jump: it may not be negative");
  if (std::ranges::count(kTimeUnits, options.time_unit.count(), &TimeUnit::nanoseconds) == 0)
    throw std::invalid_argument("time_unit: it is 1s, 1ms, 1us or 1ns");
  SourceOptions reading;
  reading.schema = parse_schema(schema, "schema");
  reading.time_column = options.time.empty() ? clock_of(outline) : options.time;
  reading.time.unit = options.time_unit.count();
  reading.amounts = outline.amounts;
  ask_for_columns(outline, reading);

  const auto is_of_elements = [&](const std::string& name) {
    return owner_of(name, outline.unnestings) != nullptr;
  };
  std::vector<Column> columns = reading.schema;
  std::erase_if(columns, [&](const Column& column) { return is_of_elements(column.name); });
  const bool has_element_clock = reading.time_column && is_of_elements(*reading.time_column);
  auto lent = std::make_unique<ColumnSource>(
      columns, has_element_clock ? std::nullopt : find_clock(columns, outline, options),
      options.time_unit.count());
  ColumnSource* const within = lent.get();
  try {
    return {within, with_declared_elements(std::move(lent), reading)};
  } catch (const OptionError& error) {
    throw std::invalid_argument(error.what());
  }
}

std::unique_ptr<Source> guarded(std::unique_ptr<Source> source, const StreamOptions& options) {
  if (!options.max_jump) return source;
  return with_jump_limit(std::move(source), options.max_jump->count(), "max_jump");
}

StreamRules rules_of(const StreamOptions& options) {
  return {.lateness = options.lateness.count(),
          .lists_late_rows = options.on_reject != nullptr,
          .skips_bad_rows = options.skip_bad_rows};
}

}  // namespace

class Stream::Impl {
 public:
  Impl(std::string_view query, OpenedColumns columns, StreamOptions options, Loader* saved)
      : columns_(*columns.lent),
        limits_jumps_(options.max_jump ? "set" : ""),
        source_(guarded(std::move(columns.source), options)),
        binding_(bind_source(*source_, query, rules_of(options))),
        results_(binding_.query.output),
        rows(*source_, binding_, options.engine, sinks(std::move(options.on_reject)), saved) {
    for (const OutputColumn& column : binding_.query.output)
      schema.push_back({column.name, name_of(column.type)});
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    try {
      abandon();
    } catch (...) {  // Whoever wants to hear of a failure calls `stop`.
    }
  }

  StreamRows push(std::span<const StreamColumn> columns) {
    require_open("push");
    columns_.lend(columns);
    return take_input();
  }

  StreamRows advance_to(Time time) {
    require_open("advance_to");
    columns_.advance_to(time);
    return take_input();
  }

  StreamRows stop(Incomplete incomplete) {
    forget_shown();
    stop_engine(incomplete);
    writer.finish();
    return show();
  }

  void start_save(const std::string& path) {
    require_open("save");
    Saver& saver = writer.begin();
    rows.save(saver);
    saver.put_text(limits_jumps_);
    source_->save(saver, 0);
    writer.write(path, Maker::stream);
  }

  /// What the constructor left of the checkpoint.
  void load_source(Loader& saved) {
    saved.expect("max_jump", limits_jumps_);
    source_->load(saved);
  }

 private:
  enum class State : std::uint8_t { open, input_ended, stopped };

  StreamSinks sinks(std::function<void(const StreamReject&)> on_reject) {
    StreamSinks sinks;
    sinks.results.row = [this](const OutputRow& row) { results_.add(row); };
    if (!on_reject) return sinks;
    sinks.reject = [tell = std::move(on_reject)](const Reject& reject) {
      tell({reject.row.origin.line, reject.is_late, reject.column, reject.cause});
    };
    return sinks;
  }

  void require_open(const std::string& operation) const {
    if (state_ != State::open) throw std::logic_error(operation + ": the stream has stopped or failed");
  }

  StreamRows take_input() {
    forget_shown();
    state_ = State::input_ended;  // Until it has all been taken.
    Push result = Push::accepted;
    for (Batch batch; result == Push::accepted && (batch = source_->read(kNoWait)).step != Step::idle;) {
      if (batch.step == Step::rows) result = rows.push(batch);
      if (batch.step == Step::bad_row) rows.reject();
      if (batch.step == Step::clock) rows.advance_to(batch.clock);
    }
    rows.drain();
    if (!rows.engine().is_open() && !rows.engine().is_satisfied()) abandon();  // Which throws the cause.
    state_ = State::open;
    return show();
  }

  void stop_engine(Incomplete incomplete) {
    if (std::exchange(state_, State::stopped) != State::stopped) rows.engine().stop(incomplete);
  }

  void abandon() {
    if (std::exchange(state_, State::stopped) != State::stopped) rows.engine().abandon();
  }

  StreamRows show() {
    shown_ = true;
    return results_.show();
  }
  /// Rows that an exception kept from being shown wait for `stop`.
  void forget_shown() noexcept {
    if (std::exchange(shown_, false)) results_.clear();
  }

  ColumnSource& columns_;
  std::string_view limits_jumps_;
  std::unique_ptr<Source> source_;
  Binding binding_;
  ResultColumns results_;
  State state_ = State::open;
  bool shown_ = false;

 public:
  RowStream rows;
  std::vector<StreamField> schema;
  CheckpointWriter writer;
};

Stream::Stream(std::string_view query, std::string_view schema, StreamOptions options) {
  auto columns = open_columns(query, schema, options);
  impl_ = std::make_unique<Impl>(query, std::move(columns), std::move(options), nullptr);
}

Stream Stream::resume(const std::string& path, std::string_view query, std::string_view schema,
                      StreamOptions options) {
  auto columns = open_columns(query, schema, options);
  std::unique_ptr<Impl> impl;
  read_checkpoint(path, Maker::stream, [&](Loader& saved) {
    impl = std::make_unique<Impl>(query, std::move(columns), std::move(options), &saved);
    impl->load_source(saved);
  });
  return Stream(std::move(impl));
}

Stream::Stream(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

const std::vector<StreamField>& Stream::schema() const noexcept { return impl_->schema; }
StreamRows Stream::push(std::span<const StreamColumn> columns) { return impl_->push(columns); }
StreamRows Stream::advance_to(std::int64_t time) { return impl_->advance_to(time); }
StreamRows Stream::stop(Incomplete incomplete) { return impl_->stop(incomplete); }
void Stream::save(const std::string& path) {
  start_save(path);
  finish_save();
}
void Stream::start_save(const std::string& path) { impl_->start_save(path); }
void Stream::finish_save() { impl_->writer.finish(); }
Report Stream::report() const { return impl_->rows.report(); }
std::uint64_t Stream::skipped() const noexcept { return impl_->rows.bad_rows().count(); }

}  // namespace weir
