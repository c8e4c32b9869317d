// Text, keys and rows in a checkpoint.
#include <limits>

#include "rows/row_keys.hpp"

namespace weir::detail {

// As the word itself would be, the first word of long text is even and not 0: it is twice the size.
void Text::save_long(Saver& saver, Word word) {
  const std::span<const Word> words = words_of_long_text(word).subspan(1);
  saver.put(2 * size_of_long_text(word));
  saver.put_bytes(words.data(), words.size_bytes());
}

Word Text::load(Loader& loader, Arena& arena) {
  const auto first = loader.get<Word>();
  if (!is_long_text(first)) return first;
  const std::size_t size = first / 2;
  Loader::require(size > kShortText && size <= std::numeric_limits<std::uint32_t>::max());
  return make_piece(loader.take(round_up(size)), static_cast<std::uint32_t>(size), arena);
}

void RowKeys::load(Loader& loader, Byte* stored, Arena& arena) const {
  auto* row = reinterpret_cast<Word*>(stored);
  loader.read(row[0]);
  for (std::size_t part = 0; part < parts_; ++part)
    row[part + 1] = is_text(part) ? Text::load(loader, arena) : loader.get<Word>();
}

// The words, with 0 for each text, and then the texts.
void RowEvents::save(Saver& saver, const Byte* kept) const {
  Byte* words = saver.extend(bytes());
  std::memcpy(words, kept, bytes());
  for (const Slot slot : text) store(words + slot * sizeof(Word), Word{0});
  for (const Slot slot : text) Text::save(saver, view(kept).words[slot]);
}

void RowEvents::load(Loader& loader, Byte* kept, Arena& arena) const {
  loader.read_bytes(kept, bytes());
  for (const Slot slot : text) reinterpret_cast<Word*>(kept)[slot] = Text::load(loader, arena);
}

}  // namespace weir::detail
