#include "stream/record_sorter.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <utility>

#include "io/bytes/errors.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

/// Each run has a buffer, so runs must be far longer than that.
constexpr std::size_t kLeastSortMemory = std::size_t{1} << 20U;
constexpr std::size_t kRunBufferWords = 1024;
constexpr std::size_t kSpillBufferWords = std::size_t{1} << 15U;

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): weir never sets it.
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[noreturn]] void fail_to_spill(int error) {
  throw InputError("cannot sort the rows in a file in " + temporary_folder() + ": " +
                   std::generic_category().message(error) + "; set TMPDIR, or raise --memory-limit");
}

/// It has no name, so it is gone however the process ends.
OwnedDescriptor open_temporary_file() {
  std::string path = temporary_folder() + "/weir-sort-XXXXXX";
  OwnedDescriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file) fail_to_spill(errno);
  ::unlink(path.c_str());
  return file;
}

/// `move` is pread or pwrite.
template <class Byte>
void move_all(auto move, int file, Byte* bytes, std::size_t size, std::uint64_t offset) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t moved = move(file, bytes + done, size - done, static_cast<off_t>(offset + done));
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) fail_to_spill(moved < 0 ? errno : EIO);
    done += static_cast<std::size_t>(moved);
  }
}

}  // namespace

RecordSorter::RecordSorter(std::size_t memory_limit) noexcept
    : memory_limit_(std::max(memory_limit, kLeastSortMemory)) {}

void RecordSorter::add(Time key, std::span<const Word> record) {
  WEIR_ASSERT(!record.empty());
  if (dropped_words_ > words_.size() / 2) compact();
  if (is_over_limit()) spill();
  entries_.push_back({key, words_.size()});
  words_.insert(words_.end(), {word_of(key), record.size()});
  words_.insert(words_.end(), record.begin(), record.end());
  least_unsorted_ = std::min(least_unsorted_, key);
  ++size_;
}

std::span<const Word> RecordSorter::peek(Time most) {
  if (sorted_ < entries_.size() && least_unsorted_ <= most) sort_entries();
  const bool has_entry = first_ < sorted_;
  peeked_at_run_ = !runs_.empty() && (!has_entry || runs_.front().key() <= entries_[first_].key);
  if (!peeked_at_run_ && !has_entry) return {};
  const Word* frame = peeked_at_run_ ? &runs_.front().words[runs_.front().at] : &words_[entries_[first_].at];
  if (integer_of(frame[0]) > most) return {};
  return {frame + kFrameWords, frame[1]};
}

void RecordSorter::pop() {
  WEIR_ASSERT(size_ > 0);
  --size_;
  if (!peeked_at_run_) {
    dropped_words_ += framed(entries_[first_++]).size();
    return;
  }
  std::ranges::pop_heap(runs_, comes_later);
  Run& run = runs_.back();
  run.at += kFrameWords + run.words[run.at + 1];
  if (load_record(run)) {
    std::ranges::push_heap(runs_, comes_later);
  } else {
    runs_.pop_back();
  }
}

std::span<const Word> RecordSorter::framed(const Entry& entry) const noexcept {
  return {&words_[entry.at], kFrameWords + words_[entry.at + 1]};
}

/// A vector that grows needs its old room and its new for a moment, so only half of the limit is filled.
bool RecordSorter::is_over_limit() const noexcept {
  return words_.size() * sizeof(Word) + entries_.size() * sizeof(Entry) > memory_limit_ / 2;
}

bool RecordSorter::comes_later(const Run& left, const Run& right) noexcept {
  return std::pair(left.key(), left.end) > std::pair(right.key(), right.end);
}

/// Rows are mostly in order, so few of those that were sorted before have to move.
void RecordSorter::sort_entries() {
  const auto begin = entries_.begin() + static_cast<std::ptrdiff_t>(first_);
  const auto middle = entries_.begin() + static_cast<std::ptrdiff_t>(sorted_);
  if (middle == entries_.end()) return;
  if (!std::is_sorted(middle, entries_.end())) std::sort(middle, entries_.end());
  std::inplace_merge(std::upper_bound(begin, middle, *middle), middle, entries_.end());
  sorted_ = entries_.size();
  least_unsorted_ = kNever;
}

void RecordSorter::compact() {
  sort_entries();
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(first_));
  std::vector<Word> kept;
  kept.reserve(words_.size());
  for (Entry& entry : entries_) {
    const std::span<const Word> record = framed(entry);
    entry.at = kept.size();
    kept.insert(kept.end(), record.begin(), record.end());
  }
  words_ = std::move(kept);
  first_ = dropped_words_ = 0;
  sorted_ = entries_.size();
}

void RecordSorter::spill() {
  sort_entries();
  if (!file_) file_ = open_temporary_file();
  if (runs_.empty()) file_words_ = 0;
  Run run{file_words_};
  std::vector<Word> buffer;
  for (const Entry& entry : std::span(entries_).subspan(first_)) {
    const std::span<const Word> record = framed(entry);
    buffer.insert(buffer.end(), record.begin(), record.end());
    if (buffer.size() < kSpillBufferWords) continue;
    write(buffer);
    buffer.clear();
  }
  write(buffer);
  run.end = file_words_;
  if (load_record(run)) {
    runs_.push_back(std::move(run));
    std::ranges::push_heap(runs_, comes_later);
  }
  words_.clear();
  entries_.clear();
  first_ = sorted_ = dropped_words_ = 0;
}

void RecordSorter::write(std::span<const Word> words) {
  move_all(::pwrite, file_.get(), reinterpret_cast<const char*>(words.data()), words.size_bytes(),
           file_words_ * sizeof(Word));
  file_words_ += words.size();
}

/// False at the end of the run.
bool RecordSorter::load_record(Run& run) {
  if (run.at == run.words.size() && run.next == run.end) return false;
  load_words(run, kFrameWords);
  load_words(run, kFrameWords + run.words[run.at + 1]);
  return true;
}

void RecordSorter::load_words(Run& run, std::size_t count) {
  const std::size_t left = run.words.size() - run.at;
  if (left >= count) return;
  run.words.erase(run.words.begin(), run.words.begin() + static_cast<std::ptrdiff_t>(run.at));
  run.at = 0;
  const std::size_t more = std::min<std::uint64_t>(std::max(count, kRunBufferWords), run.end - run.next);
  WEIR_ASSERT(left + more >= count);
  run.words.resize(left + more);
  move_all(::pread, file_.get(), reinterpret_cast<char*>(&run.words[left]), more * sizeof(Word),
           run.next * sizeof(Word));
  run.next += more;
}

}  // namespace weir::detail
