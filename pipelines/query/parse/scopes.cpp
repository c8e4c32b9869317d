#include "query/parse/scopes.hpp"

#include "io/bytes/ascii.hpp"

namespace weir::detail {

void Scopes::add(const Query& query, std::vector<const NamedQuery*> visible) {
  for (const NamedQuery& stage : query.with) {
    add(*stage.query, visible);
    visible.push_back(&stage);
  }
  for (const Statement& select : query.selects) {
    is_chain_ = is_chain_ && query.selects.size() == 1 && select.joins.empty();
    add(select, visible);
    for (const JoinSyntax& join : select.joins) add(join.right, visible);
  }
}

void Scopes::add(const StreamSyntax& stream, const std::vector<const NamedQuery*>& visible) {
  const Query*& meaning = meanings_[&stream] = stream.subquery.get();
  if (stream.subquery) return add(*stream.subquery, visible);
  for (const NamedQuery* stage : visible) {
    if (same_but_for_case(stage->name, stream.stream)) meaning = stage->query.get();
  }
}

}  // namespace weir::detail
