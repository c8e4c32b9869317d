// Splits a query into tokens, and lets a parser walk over them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "query/parse/diagnostics.hpp"

namespace weir::detail {

struct Token {
  enum class Kind : std::uint8_t { word, quoted_name, integer, real, text, symbol, end };

  Kind kind = Kind::end;
  std::string value;  ///< Without quotes or a suffix.
  std::string key;    ///< A word in lower case, or a symbol; otherwise empty.
  Excerpt place;

  [[nodiscard]] bool is_name() const noexcept { return kind == Kind::word || kind == Kind::quoted_name; }
  [[nodiscard]] bool is_number() const noexcept { return kind == Kind::integer || kind == Kind::real; }
};

class Tokens {
 public:
  /// Throws QueryError.
  explicit Tokens(std::string_view query);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool at(std::string_view key, std::size_t ahead = 0) const { return peek(ahead).key == key; }
  const Token& next();

  /// Moves past the next token if it is this word or symbol.
  bool take(std::string_view key);
  void expect(std::string_view key);
  const Token& expect_name(std::string_view what);

  /// From `first` through the last token taken.
  [[nodiscard]] Excerpt since(const Excerpt& first) const { return first.through(tokens_[next_ - 1].place); }

  /// Fails at the next token. If that begins a feature of Esper or Flink that weir lacks, says so.
  [[noreturn]] void unexpected(std::string_view wanted) const;

 private:
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

[[noreturn]] void unsupported(const Excerpt& place, std::string_view feature);

}  // namespace weir::detail
