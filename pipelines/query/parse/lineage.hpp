// Follows a name back to the columns of inputs, as far as the spelling of the query shows.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "query/parse/scopes.hpp"

namespace weir::detail {

/// A column of an input that a value comes from.
struct Descent {
  const StreamSyntax* input;
  std::string column;
  bool is_sure = true;     ///< Otherwise it might as well be a column of the other side of a join.
  bool is_copy = true;     ///< Otherwise it has been shifted, or
  bool is_bucket = false;  ///< put in buckets or windows.

  friend bool operator==(const Descent&, const Descent&) = default;
};

class Lineage {
 public:
  Lineage(const Scopes& scopes, std::vector<std::string> lookups)
      : scopes_(scopes), lookups_(std::move(lookups)) {}

  /// For a name in `select`, which can only be a column of `stream` if that is not null.
  [[nodiscard]] std::vector<Descent> sources_of(const std::string& name, const Statement& select,
                                                const StreamSyntax* stream) const;
  /// Those of which it selects every column.
  [[nodiscard]] std::vector<const StreamSyntax*> inputs_under_star(const Statement& select) const;
  [[nodiscard]] bool is_lookup(const StreamSyntax& stream) const;

 private:
  /// Whether it is a value of an element that is unnested after the input has been read.
  [[nodiscard]] bool is_unnested_later(const std::string& name, const Statement& select) const;
  [[nodiscard]] std::vector<Descent> column_in(const StreamSyntax& stream, const std::string& name) const;
  [[nodiscard]] std::vector<Descent> column_in(const Query& query, const std::string& name) const;
  [[nodiscard]] std::vector<Descent> item_in(const Statement& select, const Syntax& item) const;

  const Scopes& scopes_;
  std::vector<std::string> lookups_;
  // A stage may be read twice by one that is read twice, and so on.
  mutable std::map<std::pair<const Query*, std::string>, std::vector<Descent>> known_;
};

/// What follows `label` and a dot, if `name` starts with those.
std::optional<std::string> after_label(const std::string& name, const std::string& label);

/// What is shifted, or put in buckets, by `syntax`. Null if it does neither.
const Syntax* time_within(const Syntax& syntax) noexcept;

/// The item that a key stands for, if it is an alias or a number.
const Syntax& spelled_out(const Syntax& key, const Statement& select);

[[nodiscard]] bool is_bucket_call(const Syntax& syntax) noexcept;

}  // namespace weir::detail
