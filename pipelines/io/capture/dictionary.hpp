// The distinct texts of one column of one block, in order of first appearance.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/capture/packed.hpp"
#include "weir/base/codec.hpp"

namespace weir::detail {

class Dictionary {
 public:
  explicit Dictionary(std::size_t capacity);

  Word index_of(const Word& text);
  Word index_of(std::string_view text);
  /// Appends the texts, and starts afresh.
  void encode(std::string& payload);

  void save(Saver& saver) const;
  /// Of a column that has had `most` values.
  void load(Loader& saved, std::size_t most);

 private:
  Word find_or_add(Word key, std::string_view text);

  std::vector<std::uint16_t> table_;  // Open addressing: an index plus one, or 0.
  std::vector<Word> keys_;            // Short text itself, or an even hash of long text.
  std::vector<Word> ends_;
  std::string bytes_;
};

/// A view of what `Dictionary::encode` wrote.
class DictionaryView {
 public:
  DictionaryView() = default;
  /// Throws Damage.
  explicit DictionaryView(ByteCursor& cursor);

  /// Empty if there is no such entry.
  [[nodiscard]] std::string_view at(Word index) const;
  /// Gives a word for each text, padded to a power of two so that a mask makes any index safe to follow.
  void load(std::vector<Word>& words, TextBuffer& long_text) const;

 private:
  std::size_t size_ = 0;
  Packed ends_;
  std::string_view bytes_;
};

}  // namespace weir::detail
