#include "io/source/quiet_pipe.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/encoding.hpp"
#include "io/bytes/limits.hpp"

namespace weir::detail {
namespace {

std::string wait_of(const SourceOptions& options) {
  return options.merge.idle ? "within --idle" : "within the first period of START_EAGER";
}

/// Has the columns of a stand-in with no rows, and holds the pipe to them once it speaks.
class DeferredSource final : public Source {
 public:
  DeferredSource(std::unique_ptr<Source> stand_in, FirstRowWatch watch, SourceOptions options,
                 std::string name)
      : stand_in_(std::move(stand_in)),
        watch_(std::move(watch)),
        options_(std::move(options)),
        name_(std::move(name)) {
    describe();
  }

  [[nodiscard]] const SourceInfo& info() const override { return info_; }
  void settle(const Suits& suits) override {
    stand_in_->settle(suits);
    describe();
  }
  void bind(const InputLayout& layout) override { layout_ = layout; }

  Batch read(Deadline deadline) override {
    if (!pipe_ && !watch_.has_come(deadline)) return {Step::idle};
    if (!pipe_) open();
    return pipe_->read(deadline);
  }

  [[nodiscard]] Origin origin(std::size_t index) const override { return pipe_->origin(index); }
  [[nodiscard]] std::string raw(std::size_t index) const override { return pipe_->raw(index); }
  [[nodiscard]] const Fault& fault() const override { return pipe_->fault(); }
  [[nodiscard]] Progress progress() const override { return pipe_ ? pipe_->progress() : Progress{}; }
  [[nodiscard]] Omissions omissions() const override { return pipe_ ? pipe_->omissions() : Omissions{}; }
  void save(Saver& saver, std::size_t unread) const override {
    if (pipe_) pipe_->save(saver, unread);
  }

  /// By name, since the pipe numbers its columns as it likes.
  [[nodiscard]] std::optional<std::string_view> spelled(std::size_t index) const override {
    std::optional<std::string_view> row = pipe_->spelled(index);
    if (!row) return row;
    spelled_.clear();
    while (!row->empty()) {
      SpelledValue value = SpelledValue::take_from(*row);
      if (value.column != SpelledValue::kByName)
        value.name = pipe_->info().spelling->columns[std::exchange(value.column, SpelledValue::kByName)].name;
      value.append_to(spelled_);
    }
    return spelled_;
  }

 private:
  void describe() {
    info_ = stand_in_->info();
    info_.live = true;
    info_.can_reopen = false;
    const auto is_declared = [this](const Column& column) {
      return find_column(options_.schema, column.name).has_value();
    };
    if (!std::ranges::all_of(info_.columns, is_declared))
      info_.notes.push_back("no row has come " + wait_of(options_) +
                            ", so types that no schema gives are guessed from the query");
    if (!info_.spelling) return;
    info_.spelling->is_complete = false;
    info_.spelling->is_open_ended |= info_.spelling->columns.empty();
  }

  void open() {
    options_.widened = info_.columns;
    for (std::size_t i = 0; i < info_.columns.size(); ++i) {
      if (layout_.columns[i] != kNoSlot) options_.named.push_back(info_.columns[i].name);
    }
    const StoredInput stored = std::move(watch_).pipe();
    try {
      pipe_ = open_stored({&stored, 1}, options_);
    } catch (const OptionError& error) {
      throw InputError(name_ + ": " + error.what());  // The run has begun.
    }
    const SourceInfo& own = pipe_->info();
    if (own.format == InputFormat::capture)
      throw InputError(name_ + " is a capture, which must begin " + wait_of(options_));
    InputLayout layout{layout_.width, std::vector<Slot>(own.columns.size(), kNoSlot), layout_.time};
    for (std::size_t i = 0; i < info_.columns.size(); ++i) {
      if (layout_.columns[i] == kNoSlot && i != info_.time_column) continue;
      const auto column = find_column(own.columns, info_.columns[i].name);
      if (!column) throw InputError(name_ + " has no column " + cite(info_.columns[i].name));
      layout.columns[*column] = layout_.columns[i];
    }
    pipe_->bind(layout);
  }

  std::unique_ptr<Source> stand_in_;
  FirstRowWatch watch_;
  SourceOptions options_;
  std::string name_;
  SourceInfo info_;
  InputLayout layout_;
  std::unique_ptr<Source> pipe_;
  mutable std::string spelled_;
};

}  // namespace

FirstRowWatch::FirstRowWatch(StoredInput pipe, const SourceOptions& options)
    : pipe_(std::move(pipe)), dialect_(options), bytes_(std::make_unique<Lookahead>(pipe_.open())) {
  dialect_.time_column.reset();
  dialect_.time_hint.reset();
}

bool FirstRowWatch::has_come(Deadline deadline) {
  while (!has_come_) {
    const Flow flow = bytes_->look_further(deadline);
    if (flow == Flow::idle) break;
    has_come_ = flow != Flow::data || shows_row();
  }
  return has_come_;
}

bool FirstRowWatch::shows_row() const {
  const std::string_view seen = bytes_->seen();
  const bool is_plain_text = std::ranges::none_of(seen, [](unsigned char byte) { return byte < '\t'; });
  if (!is_plain_text || seen.size() >= kSampleBytes) return true;
  try {
    const StoredInput lines = whole_lines();
    const std::unique_ptr<Source> source = open_stored({&lines, 1}, dialect_);
    source->bind({1, {}});
    return source->read(kForever).step != Step::end;
  } catch (const InputError&) {
    return true;  // The pipe itself will tell what is wrong, if anything is.
  } catch (const OptionError&) {
    return true;
  }
}

StoredInput FirstRowWatch::whole_lines() const {
  const std::string_view seen = bytes_->seen();
  return {pipe_.name, [text = std::string(seen.substr(0, seen.rfind('\n') + 1))] {
            return std::make_unique<TextInMemory>(text);
          }};
}

StoredInput FirstRowWatch::pipe() && {
  pipe_.give(std::move(bytes_));
  return std::move(pipe_);
}

std::unique_ptr<Source> FirstRowWatch::open(const SourceOptions& options) && {
  const StoredInput start = has_come(kNoWait) ? std::move(*this).pipe() : whole_lines();
  std::unique_ptr<Source> source = open_stored({&start, 1}, options);
  if (start.live) return source;
  const SourceInfo& info = source->info();
  if (info.time_column && info.columns[*info.time_column].type != Type::timestamp && !options.time.unit &&
      !options.earlier.time_unit) {
    throw OptionError("no row has come " + wait_of(options) + " to show the unit of time column " +
                      cite(info.columns[*info.time_column].name) + "; give --time-unit s, ms, us or ns");
  }
  return std::make_unique<DeferredSource>(std::move(source), std::move(*this), options, start.name);
}

}  // namespace weir::detail
