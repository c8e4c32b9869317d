// Text that window state owns. Long text is copied into the worker's arena once, and counted.
#pragma once

#include <cstring>
#include <utility>

#include "weir/base/codec.hpp"
#include "weir/query/word.hpp"
#include "weir/state/arena.hpp"

namespace weir::detail {

class Text {
 public:
  Text() noexcept = default;
  Text(Word word, Arena& arena) : word_(own(word, arena)) {}
  Text(const Text& other) noexcept : word_(other.word_) {
    if (is_long_text(word_)) ++header(word_).owners;
  }
  Text(Text&& other) noexcept : word_(std::exchange(other.word_, 0)) {}
  Text& operator=(Text other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  ~Text() { disown(word_); }

  [[nodiscard]] Word word() const noexcept { return word_; }
  friend bool operator<(const Text& a, const Text& b) noexcept { return text_of(a.word_) < text_of(b.word_); }

  /// The same text, in a word that stays valid until `disown`.
  WEIR_INLINE static Word own(Word word, Arena& arena) {
    return is_long_text(word) ? own_long(word, arena) : word;
  }

  WEIR_INLINE static void disown(Word word) noexcept {
    if (!is_long_text(word) || --header(word).owners != 0) return;
    Byte* piece = reinterpret_cast<Byte*>(word) - sizeof(void*);
    as<Arena*>(piece)->give(piece, piece_bytes(header(word).size));
  }

  WEIR_INLINE static void save(Saver& saver, Word word) {
    is_long_text(word) ? save_long(saver, word) : saver.put(word);
  }
  /// As `own`.
  static Word load(Loader& loader, Arena& arena);
  void save_to(Saver& saver) const { save(saver, word_); }
  void load_from(Loader& loader, Arena& arena) { word_ = load(loader, arena); }

  /// A piece is its arena, the header, then the bytes. Few sizes, so that freed pieces get used again.
  static constexpr std::size_t piece_bytes(std::size_t size) noexcept {
    return round_up(sizeof(void*) + sizeof(LongText) + size, 64);
  }

 private:
  static LongText& header(Word word) noexcept { return *reinterpret_cast<LongText*>(word); }

  [[gnu::noinline]] static Word own_long(Word word, Arena& arena) {
    LongText& given = header(word);
    if (given.owners != 0) {
      ++given.owners;
      return word;
    }
    return make_piece(&given + 1, given.size, arena);
  }

  WEIR_INLINE static Word make_piece(const void* words, std::uint32_t size, Arena& arena) {
    Byte* piece = arena.take(piece_bytes(size));
    store(piece, &arena);
    auto* copy = new (piece + sizeof(void*)) LongText{size, 1};
    std::memcpy(copy + 1, words, round_up(size));
    return reinterpret_cast<Word>(copy);
  }

  static void save_long(Saver& saver, Word word);

  Word word_ = 0;
};

}  // namespace weir::detail
