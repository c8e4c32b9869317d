#include "weir/stages/stage.hpp"

namespace weir::detail {

void StageCounts::save(Saver& saver) const {
  saver.put(accepted.get() - inherited, filtered.get(), late.get(), rows.get(), settled.get());
}

void StageCounts::load(const Resuming& from) {
  load_count(from.with(Share::all()), accepted);
  if (!from.share.is_first()) inherited = accepted.get();
  for (Counter* count : {&filtered, &late, &rows, &settled}) load_count(from, *count);
}

void load_count(const Resuming& from, Counter& count) {
  for (Loader& part : from.parts) {
    const auto saved = part.get<std::uint64_t>();
    if (from.share.is_first()) count.add(saved);
  }
}

}  // namespace weir::detail
