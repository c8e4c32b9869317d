// The words of a block that is not yet full, in a checkpoint.
#pragma once

#include <span>

#include "weir/base/codec.hpp"
#include "weir/query/word.hpp"

namespace weir::detail {

inline void save_words(Saver& saver, std::span<const Word> words) {
  saver.put_bytes(words.data(), words.size_bytes());
}
inline void load_words(Loader& saved, std::span<Word> words) {
  saved.read_bytes(words.data(), words.size_bytes());
}

}  // namespace weir::detail
