#include "query/parse/tokens.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kLongestQuery = std::size_t{1} << 20U;

constexpr std::pair<std::string_view, std::string_view> kMissingFeatures[] = {
    {"right", "RIGHT JOIN; swap the sides, and write LEFT JOIN"},
    {"full", "FULL JOIN; there is LEFT JOIN"},
    {"natural", "NATURAL JOIN; name the columns in USING"},
    {"pattern", "patterns"},
    {"match_recognize", "patterns (MATCH_RECOGNIZE)"},
    {"output", "output clauses"},
    {"fetch", "FETCH; there is LIMIT"},
    {"offset", "OFFSET; filter on ROW_NUMBER with QUALIFY"},
    {"intersect", "INTERSECT"},
    {"except", "EXCEPT"},
    {"insert", "INSERT INTO; name a stage with WITH"},
    {"into", "INTO TABLE"},
    {"create", "CREATE statements"},
    {"context", "contexts"},
    {"on", "ON statements"},
    {"update", "UPDATE statements"},
    {"delete", "DELETE statements"},
    {"expression", "declared expressions"},
    {"select", "a subquery outside FROM, or more than one statement"},
    {"exists", "a subquery outside FROM"},
    {"regexp", "REGEXP; there is regexp_matches"},
    {"similar", "SIMILAR TO; there are LIKE and regexp_matches"},
};

bool starts_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

class Lexer {
 public:
  explicit Lexer(std::string_view query) : query_(query) {
    if (query.size() > kLongestQuery) Excerpt{query}.fail("the query is longer than 1 MiB");
    take(kUtf8Mark);
  }

  Token next() {
    const std::size_t previous_end = at_;
    skip_blanks_and_comments();
    begin_ = at_;
    if (at_ == query_.size()) return {Token::Kind::end, "", "", {query_, previous_end, previous_end}};
    const char c = peek();
    if (starts_word(c)) return word();
    if (is_digit(c) || (c == '.' && is_digit(peek(1)))) return number();
    if (c == '\'' || c == '"') return enclosed(Token::Kind::text, "string");
    if (c == '`') return enclosed(Token::Kind::quoted_name, "name");
    return symbol();
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < query_.size() ? query_[at_ + ahead] : '\0';
  }
  [[nodiscard]] Excerpt place() const { return {query_, begin_, at_}; }

  bool take(std::string_view text) {
    if (!query_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  void skip_blanks_and_comments() {
    while (true) {
      at_ = std::min(query_.find_first_not_of(" \t\r\n", at_), query_.size());
      begin_ = at_;
      if (take("--") || take("//")) {
        at_ = std::min(query_.find('\n', at_), query_.size());
      } else if (take("/*")) {
        const std::size_t end = query_.find("*/", at_);
        if (end == std::string_view::npos) place().fail("this comment is never closed");
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  void skip_digits() {
    while (is_digit(peek())) ++at_;
  }

  Token word() {
    while (starts_word(peek()) || is_digit(peek())) ++at_;
    return {Token::Kind::word, std::string(place().text()), lowered(place().text()), place()};
  }

  Token number() {
    Token::Kind kind = Token::Kind::integer;
    skip_digits();
    if (take(".")) {
      kind = Token::Kind::real;
      skip_digits();
    }
    const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
      kind = Token::Kind::real;
      at_ += 1 + sign;
      skip_digits();
    }
    std::string digits(place().text());
    if (!starts_word(peek(1)) && !is_digit(peek(1))) {  // Java's suffixes.
      if (take("d") || take("D") || take("f") || take("F")) {
        kind = Token::Kind::real;
      } else if (kind == Token::Kind::integer && !take("L")) {
        take("l");
      }
    }
    return {kind, std::move(digits), "", place()};
  }

  // A doubled quote stands for itself.
  Token enclosed(Token::Kind kind, const std::string& what) {
    const char quote = query_[at_++];
    std::string value;
    while (true) {
      if (at_ == query_.size()) Excerpt{query_, begin_, begin_ + 1}.fail("this " + what + " is never closed");
      const char c = query_[at_++];
      if (c == quote && !take({&quote, 1})) return {kind, std::move(value), "", place()};
      value += c;
    }
  }

  Token symbol() {
    if (!take("<=") && !take(">=") && !take("<>") && !take("!=") && !take("||") && !take("=>") &&
        !take("==") && !take("::") && !take("<<") && !take(">>")) {
      const char c = query_[at_++];
      if (std::string_view("()[],.:;#@*/%+-=<>&|").find(c) == std::string_view::npos) {
        place().fail("unexpected character " + in_quotes(place().text()));
      }
    }
    return {Token::Kind::symbol, std::string(place().text()), std::string(place().text()), place()};
  }

  std::string_view query_;
  std::size_t begin_ = 0;
  std::size_t at_ = 0;
};

}  // namespace

Tokens::Tokens(std::string_view query) {
  Lexer lexer(query);
  do {
    tokens_.push_back(lexer.next());
  } while (tokens_.back().kind != Token::Kind::end);
}

const Token& Tokens::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::next() {
  const Token& token = peek();
  if (token.kind != Token::Kind::end) ++next_;
  return token;
}

bool Tokens::take(std::string_view key) {
  if (!at(key)) return false;
  ++next_;
  return true;
}

void Tokens::expect(std::string_view key) {
  if (!take(key)) unexpected(in_quotes(key));
}

const Token& Tokens::expect_name(std::string_view what) {
  if (!peek().is_name()) unexpected(what);
  return next();
}

void Tokens::unexpected(std::string_view wanted) const {
  const Token& token = peek();
  for (const auto& [word, feature] : kMissingFeatures) {
    if (token.key == word) unsupported(token.place, feature);
  }
  token.place.fail(
      "expected " + std::string(wanted) + ", but " +
      (token.kind == Token::Kind::end ? "the query ends here" : "found " + in_quotes(token.place.text())));
}

void unsupported(const Excerpt& place, std::string_view feature) {
  place.fail("weir does not support " + std::string(feature));
}

}  // namespace weir::detail
