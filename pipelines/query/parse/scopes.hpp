// Which query each name in FROM or JOIN means.
#pragma once

#include <map>
#include <vector>

#include "query/parse/syntax.hpp"

namespace weir::detail {

class Scopes {
 public:
  explicit Scopes(const Query& whole) { add(whole, {}); }

  /// Null for an input. `stream` is part of the whole query, and not a copy.
  [[nodiscard]] const Query* query_of(const StreamSyntax& stream) const { return meanings_.at(&stream); }
  /// Whether no two streams ever meet.
  [[nodiscard]] bool is_chain() const noexcept { return is_chain_; }

 private:
  void add(const Query& query, std::vector<const NamedQuery*> visible);
  void add(const StreamSyntax& stream, const std::vector<const NamedQuery*>& visible);

  std::map<const StreamSyntax*, const Query*> meanings_;
  bool is_chain_ = true;
};

}  // namespace weir::detail
