// Distinct values, each with a count of its copies: a trie of their hashes, whose leaves are small buckets.
// A full bucket splits in two, and two that are nearly empty join, so no operation moves more than one
// bucket's values, and memory follows the size. A set may be moved by copying its bytes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>

#include "weir/base/codec.hpp"
#include "weir/state/arena.hpp"

namespace weir::detail {

/// `Values` has a plain type `Value`; `hash(value, seed)` and `equal(a, b)`; `own(value, arena)`, which
/// gives a copy that lasts; `disown(value)`, which ends it; and `save(saver, value)` and `load(loader,
/// arena)`, which is as `own`. If `kOwnsMemory`, also `prefetch(value)`.
template <class Values>
class CountedSet {
  using Value = typename Values::Value;
  static constexpr std::size_t kFew = 2;
  static constexpr std::size_t kBucketSlots = 15;
  static constexpr std::size_t kJoinAt = kBucketSlots / 2;
  static constexpr unsigned kStepBits = 5;
  static constexpr std::size_t kWays = std::size_t{1} << kStepBits;

  struct Entry {
    Value value;
    std::uint64_t copies;
  };

  /// A tag is a byte of its entry's hash.
  struct Bucket {
    WEIR_INLINE Entry* find(const Value& value, std::uint8_t tag) noexcept {
      for (unsigned matches = slots_with(tag) & ((1U << count) - 1); matches != 0; matches &= matches - 1) {
        Entry& entry = entries[static_cast<unsigned>(std::countr_zero(matches))];
        if (Values::equal(entry.value, value)) [[likely]] {
          return &entry;
        }
      }
      return nullptr;
    }
    [[nodiscard]] WEIR_INLINE unsigned slots_with(std::uint8_t tag) const noexcept {
#if defined(__SSE2__)
      using Bytes [[gnu::vector_size(16)]] = char;  // <emmintrin.h> is slow to compile.
      Bytes all;
      std::memcpy(&all, this, sizeof all);
      return static_cast<unsigned>(__builtin_ia32_pmovmskb128(Bytes(all == static_cast<char>(tag))));
#else
      unsigned slots = 0;
      for (unsigned slot = 0; slot < kBucketSlots; ++slot) slots |= unsigned{tags[slot] == tag} << slot;
      return slots;
#endif
    }
    void append(Entry entry, std::uint8_t tag) noexcept {
      WEIR_ASSUME(count < kBucketSlots);
      tags[count] = tag;
      entries[count++] = entry;
    }
    void erase(const Entry* entry) noexcept {
      const auto slot = static_cast<std::size_t>(entry - entries.data());
      tags[slot] = tags[--count];
      entries[slot] = entries[count];
    }

    std::array<std::uint8_t, kBucketSlots> tags{};
    std::uint8_t count = 0;
    std::array<Entry, kBucketSlots> entries;
  };

  /// The address of a bucket, or one more than that of a directory.
  using Link = std::uintptr_t;
  /// A bucket has an aligned run of its ways, a power of two long. A directory below it has one way.
  using Directory = std::array<Link, kWays>;

 public:
  /// A bucket that is alone has more than `kFew` values; a directory and two buckets, more than `kJoinAt`.
  static constexpr std::size_t kBytesPerValue =
      sizeof(Bucket) / (kFew + 1) + 1 + sizeof(Directory) / (kJoinAt + 1);

  /// Copies do not count.
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  /// Whether the value is new. If the arena throws, the set holds what it held.
  WEIR_INLINE bool add(const Value& value, std::uint64_t copies, Arena& arena) {
    Path path(value);
    Entry* entry = root_ == 0 ? find_among_few(value) : bucket_on(path).find(value, path.tag());
    if (entry == nullptr) {
      insert(value, copies, arena);
      return true;
    }
    entry->copies += copies;
    return false;
  }

  /// Whether those were the last copies. It must have that many.
  bool remove(const Value& value, std::uint64_t copies, Arena& arena) noexcept {
    Path path(value);
    Bucket* bucket = root_ == 0 ? nullptr : &bucket_on(path);
    Entry* entry = bucket == nullptr ? find_among_few(value) : bucket->find(value, path.tag());
    WEIR_ASSUME(entry != nullptr && entry->copies >= copies);
    entry->copies -= copies;
    if (entry->copies != 0) return false;
    const Value owned = entry->value;
    --size_;
    if (bucket == nullptr) {
      *entry = few_[size_];
    } else {
      bucket->erase(entry);
      if (bucket->count <= kJoinAt) shrink(value, arena);
    }
    Values::disown(owned);
    return true;
  }

  /// Adding to a large set misses the cache several times in a row. This fetches what up to `kMost` adds
  /// will need, a step at a time for them all, so that their misses overlap.
  template <std::size_t kMost>
  class Lookahead {
   public:
    WEIR_INLINE void expect(const CountedSet& set, const Value& value) noexcept {
      if (set.size_ > kCachedValues) coming_[count_++] = {&set.root_, Values::hash(value, 0)};
    }

    /// No set may have changed since `expect`.
    void fetch() noexcept {
      asm volatile("");  // Or g++ drops the call, as having no effect.
      const std::span<Coming> all = std::span(coming_).first(count_);
      for (unsigned step = 0, deeper = 1; std::exchange(deeper, 0) != 0; ++step) {
        if (step == Path::kStepsPerHash) return;
        for (Coming& one : all) {
          if (!is_directory(*one.link)) continue;
          one.link = &directory_of(*one.link)[Path::way_in(one.hash, step)];
          prefetch_past(one.link, 0);
          ++deeper;
        }
      }
      for (const Coming& one : all) {
        for (std::size_t at = 0; at < sizeof(Bucket); at += kCacheLine)
          prefetch_past(&bucket_of(*one.link), at);
      }
      if constexpr (Values::kOwnsMemory) {
        for (const Coming& one : all) {
          const Bucket& bucket = bucket_of(*one.link);
          const auto slot = std::countr_zero(bucket.slots_with(static_cast<std::uint8_t>(one.hash)));
          if (slot < bucket.count) Values::prefetch(bucket.entries[static_cast<unsigned>(slot)].value);
        }
      }
    }

   private:
    static constexpr std::uint64_t kCachedValues = 8192;
    struct Coming {
      const Link* link;
      std::uint64_t hash;
    };

    std::array<Coming, kMost> coming_;
    std::size_t count_ = 0;
  };

  /// Calls `visit(value, copies)`, in no order.
  void for_each(const auto& visit) const {
    const auto visit_all = [&](const auto& entries, std::size_t count) {
      for (const Entry& entry : std::span(entries).first(count)) visit(entry.value, entry.copies);
    };
    if (root_ == 0) return visit_all(few_, size_);
    walk(root_, [&](Link link) {
      if (!is_directory(link)) visit_all(bucket_of(link).entries, bucket_of(link).count);
    });
  }

  void save_to(Saver& saver) const {
    saver.put(size_);
    for_each([&](const Value& value, std::uint64_t copies) {
      Values::save(saver, value);
      saver.put(copies);
    });
  }
  void load_from(Loader& loader, Arena& arena) {
    for (std::size_t left = loader.count(); left != 0; --left) {
      const Value value = Values::load(loader, arena);
      const auto copies = loader.get<std::uint64_t>();
      Loader::require(copies != 0 && add(value, copies, arena));
      Values::disown(value);
    }
  }

  void clear(Arena& arena) noexcept {
    if constexpr (Values::kOwnsMemory)
      for_each([](const Value& value, auto /*copies*/) { Values::disown(value); });
    if (root_ != 0) walk(root_, [&](Link link) { give(link, arena); });
    root_ = 0;
    size_ = 0;
  }

 private:
  /// The ways that a value takes. When one hash is used up another follows, so any two values part.
  class Path {
   public:
    static constexpr unsigned kStepsPerHash = (64 - 8) / kStepBits;

    WEIR_INLINE explicit Path(const Value& value) noexcept : value_(value), hash_(Values::hash(value, 0)) {}

    [[nodiscard]] std::uint8_t tag() const noexcept { return static_cast<std::uint8_t>(hash_); }
    [[nodiscard]] unsigned steps() const noexcept { return steps_; }
    WEIR_INLINE std::size_t step() noexcept {
      if (steps_ >= kStepsPerHash) [[unlikely]] {
        return later_way(value_, steps_++);
      }
      return way_in(hash_, steps_++);
    }
    static std::size_t way(const Value& value, unsigned step) noexcept {
      return way_in(Values::hash(value, step / kStepsPerHash), step % kStepsPerHash);
    }

    static std::size_t way_in(std::uint64_t hash, unsigned step) noexcept {
      return (hash << (step * kStepBits)) >> (64 - kStepBits);
    }

   private:
    WEIR_COLD static std::size_t later_way(Value value, unsigned step) noexcept { return way(value, step); }

    Value value_;
    std::uint64_t hash_;
    unsigned steps_ = 0;
  };

  static bool is_directory(Link link) noexcept { return (link & 1U) != 0; }
  static Bucket& bucket_of(Link link) noexcept { return *reinterpret_cast<Bucket*>(link); }
  static Directory& directory_of(Link link) noexcept { return *reinterpret_cast<Directory*>(link - 1); }
  static Link make_bucket(Arena& arena) {
    return reinterpret_cast<Link>(new (arena.take(sizeof(Bucket))) Bucket);
  }
  static void give(Link link, Arena& arena) noexcept {
    is_directory(link) ? arena.give(&directory_of(link), sizeof(Directory))
                       : arena.give(&bucket_of(link), sizeof(Bucket));
  }

  /// All the ways that lead where this one does.
  static std::span<Link> run_of(Directory& directory, std::size_t way) noexcept {
    std::size_t length = 1;
    while (length < kWays && directory[way ^ length] == directory[way]) length *= 2;
    return std::span(directory).subspan(way & ~(length - 1), length);
  }

  /// Visits each bucket and directory once, after all that is below it.
  static void walk(Link link, const auto& visit) {
    if (is_directory(link)) {
      Link previous = 0;
      for (const Link below : directory_of(link)) __builtin_prefetch(reinterpret_cast<const void*>(below));
      for (const Link below : directory_of(link)) {
        if (below != std::exchange(previous, below)) walk(below, visit);
      }
    }
    visit(link);
  }

  WEIR_INLINE Entry* find_among_few(const Value& value) noexcept {
    for (Entry& entry : std::span(few_).first(size_)) {
      if (Values::equal(entry.value, value)) return &entry;
    }
    return nullptr;
  }
  WEIR_INLINE Bucket& bucket_on(Path& path) const noexcept {
    Link link = root_;
    while (is_directory(link)) link = directory_of(link)[path.step()];
    return bucket_of(link);
  }

  [[gnu::noinline]] void insert(Value value, std::uint64_t copies, Arena& arena) {
    if (root_ == 0 && size_ < kFew) {
      few_[size_] = {Values::own(value, arena), copies};
      ++size_;
      return;
    }
    if (root_ == 0) {
      root_ = make_bucket(arena);
      for (const Entry& entry : few_) bucket_of(root_).append(entry, Path(entry.value).tag());
    }
    while (true) {
      Path path(value);
      if (Bucket& bucket = bucket_on(path); bucket.count < kBucketSlots) {
        bucket.append({Values::own(value, arena), copies}, path.tag());
        ++size_;
        return;
      }
      split(value, arena);
    }
  }

  /// Halves the ways of the value's bucket. If it has only one, puts a directory above it first.
  void split(const Value& value, Arena& arena) {
    Path path(value);
    std::span<Link> ways(&root_, 1);
    while (is_directory(ways[0])) ways = run_of(directory_of(ways[0]), path.step());
    Bucket& lower = bucket_of(ways[0]);
    if (ways.size() == 1) {
      auto* directory = new (arena.take(sizeof(Directory))) Directory;
      directory->fill(ways[0]);
      ways[0] = reinterpret_cast<Link>(directory) + 1;
      ways = *directory;
      path.step();
    }
    const std::size_t half = ways.size() / 2;
    std::ranges::fill(ways.last(half), make_bucket(arena));
    std::array<Bucket*, kBucketSlots> homes;  // Found first, so that any cache misses overlap.
    for (std::size_t slot = 0; slot < kBucketSlots; ++slot)
      homes[slot] = &bucket_of(ways[Path::way(lower.entries[slot].value, path.steps() - 1) & half]);
    lower.count = 0;
    for (std::size_t slot = 0; slot < kBucketSlots; ++slot)
      homes[slot]->append(lower.entries[slot], lower.tags[slot]);
  }

  [[gnu::noinline]] void shrink(const Value& value, Arena& arena) noexcept {
    Path path(value);
    if (is_directory(root_)) join(root_, path, arena);
    if (size_ > kFew || is_directory(root_)) return;
    std::copy_n(bucket_of(root_).entries.begin(), size_, few_.begin());
    give(std::exchange(root_, 0), arena);
  }

  /// From the bucket on the path upwards. A directory that is left with one bucket gives way to it.
  static void join(Link& link, Path& path, Arena& arena) noexcept {
    Directory& directory = directory_of(link);
    const std::size_t way = path.step();
    if (is_directory(directory[way])) join(directory[way], path, arena);
    if (is_directory(directory[way])) return;
    Bucket& bucket = bucket_of(directory[way]);
    for (std::size_t length = run_of(directory, way).size(); length < kWays; length *= 2) {
      const std::span<Link> others = run_of(directory, way ^ length);
      if (is_directory(others[0]) || others.size() != length) return;
      const Bucket& other = bucket_of(others[0]);
      if (std::size_t{bucket.count} + other.count > kJoinAt) return;
      for (std::size_t slot = 0; slot < other.count; ++slot)
        bucket.append(other.entries[slot], other.tags[slot]);
      give(others[0], arena);
      std::ranges::fill(others, directory[way]);
    }
    give(std::exchange(link, directory[way]), arena);
  }

  Link root_ = 0;  // If 0, the values are in `few_`.
  std::uint64_t size_ = 0;
  std::array<Entry, kFew> few_{};
};

}  // namespace weir::detail
