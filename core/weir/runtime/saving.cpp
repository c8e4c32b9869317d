#include "weir/runtime/saving.hpp"

#include <stdexcept>

namespace weir::detail {
namespace {

[[noreturn]] void throw_not_running() { throw std::logic_error("save: the engine is not running"); }

}  // namespace

void EngineSaver::start(AnyFeed* feed, const std::string& path) {
  if (feed == nullptr) throw_not_running();
  if (!writer_) writer_ = std::make_unique<CheckpointWriter>();
  feed->save(writer_->begin());
  writer_->write(path, Maker::engine);
}

void EngineSaver::finish() {
  if (writer_) writer_->finish();
}

SavedEngine::SavedEngine(Loader& body) : feed(body) {
  body.record();
  if (!body.is_done()) body.read(guards.clock, guards.jumped);
  body.finish();
}

void refuse_to_save(const AnyFeed& feed) {
  if (const std::exception_ptr error = feed.error()) std::rethrow_exception(error);
  throw_not_running();
}

void forget_discarded(Report& report) noexcept {
  report.discarded = 0;
  for (StageReport& stage : report.stages) stage.discarded = 0;
}

}  // namespace weir::detail
