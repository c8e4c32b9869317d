// A key table in a checkpoint: a count, then each key and a record of its value. No hash is saved, so the
// keys can go to any number of workers.
#pragma once

#include <utility>
#include <vector>

#include "weir/state/key_table.hpp"

namespace weir::detail {

/// Room for one loaded key, or event, at a time.
template <class Policy>
class Scratch {
 public:
  Scratch(const Policy& policy, Arena& arena)
      : policy_(policy), arena_(arena), words_(policy.bytes() / 8 + 1) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { drop(); }

  /// It lasts until the next call.
  const Byte* load(Loader& loader) {
    drop();
    policy_.load(loader, place(), arena_);
    is_held_ = true;
    return place();
  }

 private:
  Byte* place() noexcept { return reinterpret_cast<Byte*>(words_.data()); }
  void drop() noexcept {
    if (std::exchange(is_held_, false)) policy_.drop(place(), arena_);
  }

  const Policy& policy_;
  Arena& arena_;
  std::vector<std::uint64_t> words_;
  bool is_held_ = false;
};

/// For a table that is saved in an order of its own, after its size.
template <class Keys>
WEIR_INLINE void save_entry(Saver& saver, const KeyTable<Keys>& table, const Entry& entry, const auto& save) {
  table.keys().save(saver, entry.key);
  saver.put_record([&] { save(entry); });
}

/// Calls `save(entry)` for each value. `ordinals` are the table's.
template <class Keys>
void save_entries(Saver& saver, const KeyTable<Keys>& table, const Ordinals& ordinals, const auto& save) {
  saver.put(table.size());
  for (Index index = 0; index < ordinals.end(); ++index) {
    if (ordinals[index] != kNoIndex) save_entry(saver, table, table.at(index), save);
  }
}

/// Adds each key for which `is_wanted(stored key)`, and has `load(record, entry, is_new)` read all its value.
/// Only if keys `may_repeat` can one be there already.
template <class Keys>
Placements load_entries(Loader& loader, KeyTable<Keys>& table, Arena& arena, const auto& is_wanted,
                        const auto& load, bool may_repeat = false) {
  Placements placed{std::vector<Index>(loader.count(), kNoIndex)};
  Scratch scratch(table.keys(), arena);
  for (Index& index : placed.indices) {
    const Byte* key = scratch.load(loader);
    Loader record = loader.record();
    if (!is_wanted(key)) continue;
    const auto found = table.find_or_insert(table.keys().view(key));
    Loader::require(found.inserted || may_repeat);
    index = found.index;
    load(record, Entry{found.key, found.value, found.index}, found.inserted);
    record.finish();
  }
  return placed;
}

}  // namespace weir::detail
