// A row of OVER that cannot be given yet, with the results that it has so far.
#pragma once

#include <unordered_map>

#include "query/program/over.hpp"
#include "weir/state/array.hpp"

namespace weir::detail {

/// Followed by a Link for each LEAD, then the results, then the event.
struct WaitingRow {
  /// Its place among the rows of its key that want a later one.
  struct Link {
    WaitingRow* next;
    std::uint64_t seen;
  };

  Link& link(std::size_t lead) noexcept { return reinterpret_cast<Link*>(this + 1)[lead]; }

  Stamp stamp;                ///< Its time or its bucket, and its arrival.
  std::uint64_t released_by;  ///< The latest arrival that it has needed.
  std::size_t missing;        ///< How many of its LEADs are yet to come.
  /// That is thrown only in the row's turn, so that the rows before it do not depend on the workers.
  bool overflowed = false;
};

/// While a checkpoint is loaded: this worker's rows, by their arrival numbers.
using LoadedRows = std::unordered_map<std::uint64_t, WaitingRow*>;

class WaitingRows {
 public:
  WaitingRows(Arena& arena, const Capacity& capacity, const OverPlan& plan, const RowEvents& events)
      : events_(events), results_{plan.results_width, {}}, arena_(arena) {
    for (const PartitionPlan& partition : plan.partitions) {
      leads_ += partition.leads.size();
      results_.text.insert(results_.text.end(), partition.text_results.begin(), partition.text_results.end());
      for (const NeighbourPlan& lead : partition.leads) {
        if (lead.may_point) results_.text.push_back(lead.result);
      }
    }
    arena.reserve(capacity.events, bytes());
  }

  [[nodiscard]] bool has_leads() const noexcept { return leads_ != 0; }

  WaitingRow* keep(RowRef row, Stamp stamp) const {
    auto* kept = new (arena_.take(bytes())) WaitingRow{stamp, stamp.arrival, leads_};
    std::fill_n(results(*kept), results_.width, 0);
    events_.keep(reinterpret_cast<Byte*>(results(*kept) + results_.width), row, arena_);
    return kept;
  }

  void drop(WaitingRow& row) const noexcept {
    results_.drop(reinterpret_cast<Byte*>(results(row)), arena_);
    events_.drop(reinterpret_cast<Byte*>(results(row) + results_.width), arena_);
    arena_.give(&row, bytes());
  }

  /// Its links are saved with the keys whose lists they are.
  void save(Saver& saver, WaitingRow& row) const {
    saver.put(row.stamp, row.released_by, row.missing, row.overflowed);
    results_.save(saver, reinterpret_cast<const Byte*>(results(row)));
    events_.save(saver, reinterpret_cast<const Byte*>(event(row).words));
  }
  WaitingRow* load(Loader& loader) const {
    auto* row = new (arena_.take(bytes())) WaitingRow{loader.stamp(), 0, 0};
    loader.read(row->released_by, row->missing, row->overflowed);
    for (std::size_t lead = 0; lead < leads_; ++lead) row->link(lead) = {row, 0};  // In no list yet.
    results_.load(loader, reinterpret_cast<Byte*>(results(*row)), arena_);
    events_.load(loader, reinterpret_cast<Byte*>(results(*row) + results_.width), arena_);
    return row;
  }

  /// Laid out as the start of the frame. It owns their text.
  Word* results(WaitingRow& row) const noexcept { return reinterpret_cast<Word*>(&row.link(leads_)); }
  RowRef event(WaitingRow& row) const noexcept { return {results(row) + results_.width}; }

 private:
  [[nodiscard]] std::size_t bytes() const noexcept {
    return sizeof(WaitingRow) + leads_ * sizeof(WaitingRow::Link) + results_.bytes() + events_.bytes();
  }

  RowEvents events_;
  RowEvents results_;
  std::size_t leads_ = 0;
  Arena& arena_;
};

}  // namespace weir::detail
