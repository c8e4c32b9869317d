#include "io/source/combined_source.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/source/merged_source.hpp"

namespace weir::detail {
namespace {

class CombinedSource final : public MergedSource {
 public:
  CombinedSource(std::vector<std::unique_ptr<Source>> sources, const MergeRules& rules)
      : MergedSource(std::move(sources), rules), info_(lanes_.front().source->info()) {
    for (const Lane& lane : lanes_) {
      const SourceInfo& own = lane.source->info();
      info_.live = info_.live || own.live;
      info_.needs_sorting |= own.needs_sorting;
      info_.can_reopen = info_.can_reopen && own.can_reopen;
      if (!own.spelling) info_.spelling.reset();
    }
  }

  [[nodiscard]] const SourceInfo& info() const override { return info_; }

  /// Text sources share their columns, so settling one settles all.
  void settle(const Suits& suits) override {
    lanes_.front().source->settle(suits);
    info_.columns = lanes_.front().source->info().columns;
    info_.notes = lanes_.front().source->info().notes;
    if (info_.spelling) info_.spelling = lanes_.front().source->info().spelling;
  }

  void bind(const InputLayout& layout) override {
    for (Lane& lane : lanes_) {
      lane.width = layout.width;
      lane.time = info_.has_clock ? layout.time : kNoSlot;
      lane.source->bind(layout);
    }
    std::vector<std::size_t> turns(lanes_.size());
    std::iota(turns.begin(), turns.end(), std::size_t{0});
    start(layout.width, turns);
  }

 private:
  void fill(std::size_t index, Word* rows) override {
    const Lane& lane = lanes_[index];
    const std::size_t width = lane.width;
    const Word* row = lane.placed_rows();
    for (const std::uint32_t offset : lane.placed_offsets())
      std::copy_n(std::exchange(row, row + width), width, rows + offset);
  }

  SourceInfo info_;
};

}  // namespace

std::unique_ptr<Source> combine_sources(std::vector<std::unique_ptr<Source>> sources,
                                        const MergeRules& rules) {
  if (sources.size() == 1) return std::move(sources.front());
  return std::make_unique<CombinedSource>(std::move(sources), rules);
}

}  // namespace weir::detail
