// A stable sort of records of any size, which moves them to a temporary file when memory is short.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/bytes/descriptor.hpp"
#include "weir/query/word.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// Records may be added and taken in any turns. Throws InputError if the file fails.
class RecordSorter {
 public:
  explicit RecordSorter(std::size_t memory_limit) noexcept;

  void add(Time key, std::span<const Word> record);
  /// The record with the least key, and of those the first added; empty if that key is above `most`. It is
  /// valid until the next call of a function that is not const.
  std::span<const Word> peek(Time most);
  /// Drops the record that `peek` just gave.
  void pop();

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

 private:
  // In memory and in the file, a record follows its key and its size.
  static constexpr std::size_t kFrameWords = 2;

  struct Entry {
    Time key;
    std::size_t at;  // In `words_`, so it rises in the order of adding.

    friend auto operator<=>(const Entry&, const Entry&) = default;
  };

  /// Sorted records in the file. Places are in words.
  struct Run {
    std::uint64_t next = 0;
    std::uint64_t end = 0;
    std::vector<Word> words{};  // What was read, up to `next`.
    std::size_t at = 0;         // Of its first record, which is whole.

    [[nodiscard]] Time key() const noexcept { return integer_of(words[at]); }
  };

  [[nodiscard]] std::span<const Word> framed(const Entry& entry) const noexcept;
  [[nodiscard]] bool is_over_limit() const noexcept;
  static bool comes_later(const Run& left, const Run& right) noexcept;
  void sort_entries();
  void compact();
  void spill();
  void write(std::span<const Word> words);
  bool load_record(Run& run);
  void load_words(Run& run, std::size_t count);

  std::size_t memory_limit_;
  std::uint64_t size_ = 0;

  std::vector<Word> words_;
  std::size_t dropped_words_ = 0;
  std::vector<Entry> entries_;  // Dropped up to `first_`, and sorted from there up to `sorted_`.
  std::size_t first_ = 0;
  std::size_t sorted_ = 0;
  Time least_unsorted_ = kNever;

  OwnedDescriptor file_;
  std::uint64_t file_words_ = 0;
  std::vector<Run> runs_;  // A heap, with the least first. All were added before what is in memory.
  bool peeked_at_run_ = false;
};

}  // namespace weir::detail
