#include "io/capture/capture_writer.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <future>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "io/capture/block_writer.hpp"
#include "io/capture/byte_pipe.hpp"
#include "weir/base/assert.hpp"
#include "weir/queue/thread.hpp"

namespace weir::detail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The writing thread looks for work on a timer, so that the feeder need not wake it. Since every wait
// is timed, a wake-up that is missed costs a nap and never a hang.
constexpr auto kBusyNap = 1ms;
constexpr auto kQuietNap = 20ms;
constexpr auto kFullNap = 100us;

constexpr std::size_t kWordsInRecord = 4096;

/// Heads each record in the pipe. Events follow as whole rows, then each long text with its size. A
/// spelled row follows its size.
struct Record {
  enum class Kind : std::uint32_t { events, spelled, move, save, stop, abandon };
  Kind kind;
  std::uint32_t input;
  std::int64_t value;  // A count, a time or a stop mode.
};

const InputLayout& checked(const InputLayout& layout, const CaptureHeader& header,
                           const CaptureOptions& options) {
  const std::vector<InputLayout> layouts = layouts_of_inputs(header, layout);
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    const CaptureHeader& input = header.each_input()[i];
    const std::vector<Slot>& slots = layouts[i].columns;
    const bool lacks_slots = slots.size() != input.columns.size() || std::ranges::count(slots, kNoSlot) > 0 ||
                             (input.has_clock && layout.time == kNoSlot);
    if ((lacks_slots && !input.spelling) || layout.width == 0) {
      throw std::invalid_argument("a capture needs a slot for every column and for the time");
    }
  }
  if (!std::has_single_bit(options.buffer_bytes))
    throw std::invalid_argument("buffer_bytes must be a power of two");
  return layout;
}

}  // namespace

class CaptureWriter::Impl {
 public:
  Impl(std::unique_ptr<OutputFile> file, const CaptureHeader& header, const InputLayout& layout,
       const CaptureOptions& options)
      : pipe_(options.buffer_bytes),
        width_(layout.width),
        rows_in_record_(std::max<std::size_t>(1, kWordsInRecord / width_)),
        has_clock_(std::ranges::any_of(header.each_input(), &CaptureHeader::has_clock)),
        flush_after_(options.flush_after),
        rows_(rows_in_record_ * width_) {
    const std::vector<InputLayout> layouts = layouts_of_inputs(header, layout);
    for (const CaptureHeader& input : header.each_input()) {
      for (std::size_t i = 0; i < input.columns.size() && !input.spelling; ++i) {
        if (input.columns[i].type.may_point()) text_slots_.push_back(layouts[is_spelled_.size()].columns[i]);
      }
      is_spelled_.push_back(input.spelling.has_value());
    }
    // Even the header is written over there, where a closed pipe or a size limit raises no signal.
    std::future<void> opened = opened_.get_future();
    thread_.emplace("weir-record",
                    [&, this] { write_records(std::move(file), header, layout, options.saved); });
    opened.get();
  }

  ~Impl() {
    if (thread_) end_with({Record::Kind::abandon, 0, 0});
  }

  void append(const Word* rows, std::size_t count, std::uint32_t input) {
    WEIR_ASSERT(!is_spelled_.at(input));
    check_open();
    while (count > 0) {
      const std::size_t part = std::min(count, rows_in_record_);
      send(Record{Record::Kind::events, input, static_cast<std::int64_t>(part)});
      send_bytes(rows, part * width_ * sizeof(Word));
      for (std::size_t i = 0; i < part; ++i, rows += width_) send_long_text(rows);
      count -= part;
    }
    pipe_.publish();
  }

  void append_spelled(std::string_view row, Time time, std::uint32_t input) {
    WEIR_ASSERT(is_spelled_.at(input));
    check_open();
    send(Record{Record::Kind::spelled, input, time});
    send(row.size());
    send_bytes(row.data(), row.size());
    pipe_.publish();
  }

  void advance_to(Time time) {
    check_open();
    if (!has_clock_) return;  // Nothing in a run without a clock depends on it.
    send(Record{Record::Kind::move, 0, time});
    pipe_.publish();
  }

  void save(Saver& saver) {
    check_open();
    saver_ = &saver;
    saved_ = {};
    const std::future<void> done = saved_.get_future();
    send(Record{Record::Kind::save, 0, 0});
    wake_writer();
    while (done.wait_for(kBusyNap) != std::future_status::ready) check();
  }

  void finish(Incomplete incomplete) {
    check_open();
    end_with({Record::Kind::stop, 0, static_cast<std::int64_t>(incomplete)});
    check();
  }

  void check() const {
    if (has_failed()) std::rethrow_exception(failure_);
  }

 private:
  // The feeding thread.

  /// Pairs with the release in write_records(), which publishes `failure_`.
  [[nodiscard]] bool has_failed() const noexcept { return failed_.load(std::memory_order::acquire); }

  void check_open() const {
    check();
    if (!thread_) throw std::logic_error("the capture is finished");
  }

  void send_bytes(const void* data, std::size_t size) noexcept {
    for (std::span bytes{static_cast<const char*>(data), size}; !bytes.empty();) {
      const std::size_t sent = pipe_.write(bytes);
      bytes = bytes.subspan(sent);
      if (sent > 0) continue;
      if (has_failed()) return;
      wake_writer();
      std::this_thread::sleep_for(kFullNap);
    }
  }

  template <class Value>
  void send(const Value& value) noexcept {
    send_bytes(&value, sizeof value);
  }

  void send_long_text(const Word* row) noexcept {
    for (const Slot slot : text_slots_) {
      if (!is_long_text(row[slot])) continue;
      const std::string_view text = text_of(row[slot]);
      send(text.size());
      send_bytes(text.data(), text.size());
    }
  }

  void wake_writer() noexcept {
    pipe_.publish();
    alarm_.notify_one();
  }

  void end_with(const Record& last) {
    send(last);
    wake_writer();
    thread_.reset();
  }

  // The writing thread.

  /// The arguments last only until `opened_` is set.
  void write_records(std::unique_ptr<OutputFile> file, const CaptureHeader& header, const InputLayout& layout,
                     Loader* saved) noexcept {
    try {
      blocks_.emplace(std::move(file), header, layout, saved);
    } catch (...) {
      return opened_.set_exception(std::current_exception());
    }
    opened_.set_value();
    try {
      for (;;) {
        await_record();
        const auto record = receive<Record>();
        switch (record.kind) {
          case Record::Kind::events:
            write_events(static_cast<std::size_t>(record.value), record.input);
            break;
          case Record::Kind::spelled: write_spelled(record.value, record.input); break;
          case Record::Kind::move: blocks_->add_move(record.value); break;
          case Record::Kind::save:
            blocks_->save(*saver_);
            std::promise<void>(std::move(saved_))
                .set_value();  // The feeder may then replace `saved_` at once.
            break;
          case Record::Kind::stop: return blocks_->finish(static_cast<Incomplete>(record.value));
          case Record::Kind::abandon: return blocks_->flush();
        }
      }
    } catch (...) {
      failure_ = std::current_exception();
      failed_.store(true, std::memory_order::release);  // Pairs with the acquire in has_failed().
    }
  }

  /// A writer that never runs dry fills its blocks, so only here can one be kept waiting.
  void await_record() {
    for (auto pause = kBusyNap; !pipe_.readable(); pause = std::min(2 * pause, kQuietNap)) {
      if (flush_after_ && blocks_->has_unwritten() && Clock::now() - flushed_at_ >= *flush_after_) {
        blocks_->flush();
        flushed_at_ = Clock::now();
      }
      nap(pause);
    }
  }

  void nap(std::chrono::milliseconds pause) {
    std::unique_lock lock(alarm_mutex_);
    alarm_.wait_for(lock, pause, [this] { return pipe_.readable(); });
  }

  void receive_bytes(void* data, std::size_t size) {
    for (std::span bytes{static_cast<char*>(data), size}; !bytes.empty();) {
      if (!pipe_.readable()) nap(kBusyNap);
      bytes = bytes.subspan(pipe_.read(bytes));
    }
  }

  template <class Value>
  Value receive() {
    Value value{};
    receive_bytes(&value, sizeof value);
    return value;
  }

  std::string_view receive_text() {
    scratch_.resize(receive<std::size_t>());
    receive_bytes(scratch_.data(), scratch_.size());
    return scratch_;
  }

  void write_spelled(Time time, std::size_t input) {
    try {
      blocks_->add_spelled(receive_text(), time, input);
    } catch (const std::length_error&) {
      blocks_->flush();  // The events before it are sound.
      throw;
    }
  }

  void write_events(std::size_t count, std::size_t input) {
    receive_bytes(rows_.data(), count * width_ * sizeof(Word));
    for (Word* row = rows_.data(); count > 0; --count, row += width_) {
      text_.clear();
      for (const Slot slot : text_slots_) {
        if (!is_long_text(row[slot])) continue;  // Otherwise it is the feeder's address, and stale.
        row[slot] = text_.add(receive_text());
      }
      blocks_->add_event(row, input);
    }
  }

  BytePipe pipe_;
  const std::size_t width_;
  const std::size_t rows_in_record_;
  const bool has_clock_;
  const std::optional<std::chrono::milliseconds> flush_after_;
  std::vector<bool> is_spelled_;  // By input.
  std::vector<Slot> text_slots_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
  std::promise<void> opened_;
  Saver* saver_ = nullptr;  // This and the next are handed over with a record of `save`.
  std::promise<void> saved_;

  // What the writing thread changes stays off the cache lines that the feeder reads.
  alignas(BytePipe) std::optional<BlockWriter> blocks_;
  std::vector<Word> rows_;
  TextBuffer text_;
  std::string scratch_;
  Clock::time_point flushed_at_ = Clock::now();
  std::mutex alarm_mutex_;
  std::condition_variable alarm_;
  std::optional<Thread> thread_;  // Last, so that it is joined first.
};

CaptureWriter::CaptureWriter(std::unique_ptr<OutputFile> file, const CaptureHeader& header,
                             const InputLayout& layout, const CaptureOptions& options)
    : impl_(std::make_unique<Impl>(std::move(file), header, checked(layout, header, options), options)) {}

CaptureWriter::~CaptureWriter() = default;

void CaptureWriter::append(const Word* rows, std::size_t count, std::size_t input) {
  impl_->append(rows, count, static_cast<std::uint32_t>(input));
}
void CaptureWriter::append_spelled(std::string_view row, Time time, std::size_t input) {
  impl_->append_spelled(row, time, static_cast<std::uint32_t>(input));
}
void CaptureWriter::advance_to(Time time) { impl_->advance_to(time); }
void CaptureWriter::check() const { impl_->check(); }
void CaptureWriter::save(Saver& saver) { impl_->save(saver); }
void CaptureWriter::finish(Incomplete incomplete) { impl_->finish(incomplete); }

}  // namespace weir::detail
