#include "host/event_rows.hpp"
#include "io/capture/capture_reader.hpp"
#include "io/capture/capture_writer.hpp"
#include "weir/query/capture.hpp"

namespace weir::detail {
namespace {

struct Recording {
  Recording(const std::string& path, const HostFields& fields, const CaptureHeader& header)
      : rows(fields, whole_layout(fields.all.size(), true)),
        writer(std::make_unique<OutputFile>(path), header, rows.layout()),
        has_time_field(fields.time.has_value()) {}

  EventRows rows;
  CaptureWriter writer;
  bool has_time_field;
};

/// Records after the engine has accepted, so the capture holds just what the engine saw.
class RecordingFeed final : public FallibleFeed<Byte> {
 public:
  RecordingFeed(std::unique_ptr<ByteFeed> feed, std::shared_ptr<Recording> recording)
      : FallibleFeed(std::move(feed)), recording_(std::move(recording)) {}

  Push push(const Byte& event) override {
    return is_open() ? noted(inner_->push(event), event) : Push::closed;
  }
  Push try_push(const Byte& event) override {
    return is_open() ? noted(inner_->try_push(event), event) : Push::closed;
  }

  std::size_t push_many(std::span<const Byte> events) override {
    const std::size_t bytes = recording_->rows.event_bytes();
    // Under the system clock each event has its own time, which only the engine knows.
    const std::size_t most = recording_->has_time_field ? EventRows::kBatch : 1;
    std::size_t accepted = 0;
    while (is_open() && accepted * bytes < events.size()) {
      const std::span<const Byte> left = events.subspan(accepted * bytes);
      const std::size_t taken = inner_->push_many(left.first(std::min(left.size(), most * bytes)));
      note_events(left.data(), taken);
      accepted += taken;
    }
    return accepted;
  }

  void advance_to(Time time) override {
    noting_moves([&] { inner_->advance_to(time); });
  }
  void poll() override {
    noting_moves([&] { inner_->poll(); });
  }

  void stop(Incomplete incomplete) override {
    finish(inner_->is_open() ? incomplete : Incomplete::discard);
    inner_->stop(incomplete);
    rethrow_error();
  }
  void abandon() override {
    finish(Incomplete::discard);
    inner_->abandon();
  }

  [[nodiscard]] Time peek_time(const Byte& event) const noexcept override { return inner_->peek_time(event); }

 private:
  void writing(const auto& write) noexcept {
    try {
      write();
    } catch (...) {
      fail();
    }
  }

  void finish(Incomplete incomplete) noexcept {
    if (!std::exchange(finished_, true) && !error_) writing([&] { recording_->writer.finish(incomplete); });
  }

  Push noted(Push result, const Byte& event) {
    if (result == Push::accepted) note_events(&event, 1);
    return result;
  }

  void note_events(const Byte* events, std::size_t count) {
    if (count == 0) return;
    writing([&] {
      Word* rows = recording_->rows.convert(events, count);
      if (!recording_->has_time_field) {
        rows[recording_->rows.layout().time] = word_of(clock() == kDawn ? system_time() : clock());
      }
      recording_->writer.append(rows, count);
    });
  }

  void noting_moves(const auto& move) {
    if (!is_open()) return;
    const Time before = clock();
    move();
    writing([&] { clock() == before ? recording_->writer.check() : recording_->writer.advance_to(clock()); });
  }

  std::shared_ptr<Recording> recording_;
  bool finished_ = false;
};

}  // namespace

std::function<std::unique_ptr<ByteFeed>(std::unique_ptr<ByteFeed>)> open_recording(const std::string& path,
                                                                                   const HostFields& fields,
                                                                                   Time lateness) {
  CaptureHeader header{fields.columns(), true, fields.time};
  if (lateness != 0) header.settings["lateness"] = std::to_string(lateness) + "ns";
  return [recording = std::make_shared<Recording>(path, fields, header)](std::unique_ptr<ByteFeed> feed) {
    return std::make_unique<RecordingFeed>(std::move(feed), recording);
  };
}

}  // namespace weir::detail
