#include "query/expression/compiler.hpp"

#include <algorithm>

#include "query/expression/scalars.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail::expr {
namespace {

using ScratchScope = Assembler::ScratchScope;

bool is_leaf(const Expression& e) { return e.code == Code::constant || e.code == Code::read; }
Address address_of(const Expression& read) { return {static_cast<Bank>(read.row), read.slot()}; }
Source source_of(const Expression& leaf) {
  return leaf.code == Code::read ? Source{address_of(leaf)} : Source::of(leaf.detail);
}

bool may_fail(const Expression& e) {
  return (e.kernel != nullptr && e.kernel->may_fail) || std::ranges::any_of(e.args, may_fail);
}

/// The terms of a chain of `and`, or of `or`, in order.
void collect_terms(const Expression& e, Code code, std::vector<const Expression*>& terms) {
  if (e.code != code) return terms.push_back(&e);
  for (const Expression& arg : e.args) collect_terms(arg, code, terms);
}

}  // namespace

bool Compiler::may_be_null(const Expression& e) const {
  if (e.nullable) return true;
  return use_.rows_may_be_absent &&
         (e.reads(RowOf::event) || e.reads(RowOf::oldest) || e.reads(RowOf::newest));
}

void Compiler::require(const Expression& condition, Label otherwise) {
  const Label met = code_.label();
  test(condition, {met, otherwise, otherwise});
  code_.place(met);
}

void Compiler::assign(std::span<const Assignment> assignments, bool flags_may_be_set) {
  for (const Assignment& assignment : assignments)
    assign(assignment.value, assignment.slot, flags_may_be_set);
}

void Compiler::assign(const Expression& value, Slot slot, bool flag_may_be_set) {
  const Address target{use_.assigns_to, slot};
  if (value.code == Code::read && may_be_null(value)) return code_.copy(address_of(value), target);
  const Label if_null = code_.label();
  compute(value, target, if_null);
  if (!code_.is_used(if_null) && !flag_may_be_set) return code_.assume_present(target);
  const Label done = code_.label();
  use_.target_is_clear ? code_.assume_present(target) : code_.clear_null(target);
  code_.jump(done);
  code_.place(if_null);
  code_.set_null(target);
  code_.place(done);
}

Source Compiler::value_of(const Expression& e, Label if_null) {
  if (is_leaf(e)) {
    jump_if_null(hold(e), if_null);
    return source_of(e);
  }
  const Address into = code_.scratch();
  compute(e, into, if_null);
  return {into};
}

void Compiler::compute(const Expression& e, Address into, Label if_null) {
  const ScratchScope scope(code_);
  switch (e.code) {
    case Code::constant:
    case Code::read: return code_.move(value_of(e, if_null), into);
    case Code::call:
      if (e.kernel->is_predicate) return truth_of(e, into, if_null);
      return e.args.size() == e.kernel->arity ? call(e, into, if_null, if_null) : fold(e, into, if_null);
    case Code::is:
    case Code::in:
    case Code::range:
    case Code::logical_not:
    case Code::logical_and:
    case Code::logical_or: return truth_of(e, into, if_null);
    case Code::choose:
    case Code::choose_by_value: return choose(e, into, if_null);
    case Code::coalesce: return coalesce(e, into, if_null);
    case Code::nullif: return nullif(e, into, if_null);
  }
}

void Compiler::call(const Expression& e, Address into, Label otherwise, Label if_null) {
  std::array<Source, kMostOperands> args;
  for (std::size_t i = 0; i < e.args.size(); ++i) {
    // A chain of operators leans left, and so needs no more scratch than one of them.
    if (i == 0 && into.bank == Bank::scratch && !is_leaf(e.args[0])) {
      compute(e.args[0], into, if_null);
      args[0] = {into};
    } else {
      args[i] = value_of(e.args[i], if_null);
    }
  }
  if (e.state) args[e.kernel->compiled] = Source::of(reinterpret_cast<Word>(e.state.get()));
  code_.call(*e.kernel, {args.data(), e.args.size()}, into, otherwise, e);
}

void Compiler::fold(const Expression& e, Address into, Label if_null) {
  compute(e.args[0], into, if_null);
  for (const Expression& arg : std::span(e.args).subspan(1)) {
    const ScratchScope scope(code_);
    code_.call(*e.kernel, std::array{Source{into}, value_of(arg, if_null)}, into, if_null, e);
  }
}

void Compiler::truth_of(const Expression& e, Address into, Label if_null) {
  const Exits exits{code_.label(), code_.label(), if_null};
  const Label done = code_.label();
  test(e, exits);
  code_.place(exits.yes);
  code_.move(Source::of(1), into);
  code_.jump(done);
  code_.place(exits.no);
  code_.move(Source::of(0), into);
  code_.place(done);
}

void Compiler::choose(const Expression& e, Address into, Label if_null) {
  const bool by_value = e.code == Code::choose_by_value;
  const Label otherwise = code_.label();
  const Label done = code_.label();
  Held subject;
  if (by_value) subject = e.detail != 0 ? hold(e.args[0]) : Held{value_of(e.args[0], otherwise)};
  for (std::size_t i = by_value ? 1 : 0; i + 1 < e.args.size(); i += 2) {
    const ScratchScope scope(code_);
    const Label chosen = code_.label();
    const Label next = code_.label();
    if (by_value) {
      test_same(e.args[0], subject, hold(e.args[i]), chosen, next);
    } else {
      test(e.args[i], {chosen, next, next});
    }
    code_.place(chosen);
    compute(e.args[i + 1], into, if_null);
    code_.jump(done);
    code_.place(next);
  }
  code_.place(otherwise);
  compute(e.args.back(), into, if_null);
  code_.place(done);
}

void Compiler::coalesce(const Expression& e, Address into, Label if_null) {
  const Label done = code_.label();
  for (const Expression& arg : e.args) {
    const Label next = code_.label();
    compute(arg, into, next);
    code_.jump(done);
    code_.place(next);
  }
  code_.jump(if_null);
  code_.place(done);
}

void Compiler::nullif(const Expression& e, Address into, Label if_null) {
  const Label done = code_.label();
  compute(e.args[0], into, if_null);
  test_relation("=", e.args[0], {into}, value_of(e.args[1], done), if_null, done);
  code_.place(done);
}

Compiler::Held Compiler::hold(const Expression& e) {
  if (is_leaf(e)) return {source_of(e), &e};
  const Label if_null = code_.label();
  const Source value = value_of(e, if_null);
  if (!code_.is_used(if_null)) return {value};
  const Address is_null = code_.scratch();
  const Label done = code_.label();
  code_.move(Source::of(0), is_null);
  code_.jump(done);
  code_.place(if_null);
  code_.move(Source::of(1), is_null);
  code_.place(done);
  return {value, nullptr, is_null};
}

void Compiler::jump_if_null(const Held& held, Label to) {
  if (held.is_null) return code_.jump_if_true(*held.is_null, to);
  if (held.leaf == nullptr || !may_be_null(*held.leaf)) return;
  if (held.leaf->code == Code::constant) return code_.jump(to);
  code_.jump_if_null(address_of(*held.leaf), to);
}

void Compiler::test(const Expression& e, const Exits& exits) {
  WEIR_ASSERT(e.type == Type::boolean);
  const ScratchScope scope(code_);
  switch (e.code) {
    case Code::call:
      if (!e.kernel->is_predicate) return test_value(e, exits);
      call(e, {}, exits.no, exits.unknown);
      return code_.jump(exits.yes);
    case Code::is: {
      const Held right = hold(e.args[1]);
      return test_same(e.args[0], hold(e.args[0]), right, exits.yes, exits.no);
    }
    case Code::in: return test_in(e, exits);
    case Code::range: return test_range(e, exits);
    case Code::logical_not: return test(e.args[0], exits.negated());
    case Code::logical_and:
    case Code::logical_or: return test_logic(e, exits);
    case Code::constant:
    case Code::read:
    case Code::choose:
    case Code::choose_by_value:
    case Code::coalesce:
    case Code::nullif: return test_value(e, exits);
  }
}

void Compiler::test_value(const Expression& e, const Exits& exits) {
  const Source value = value_of(e, exits.unknown);
  if (value.address) code_.jump_if_true(*value.address, exits.yes);
  code_.jump(!value.address && value.constant != 0 ? exits.yes : exits.no);
}

void Compiler::test_relation(std::string_view name, const Expression& first, const Source& a, const Source& b,
                             Label yes, Label no) {
  code_.call(kernel_on(first.type, *find_operator(name)), std::array{a, b}, {}, no, first);
  code_.jump(yes);
}

// Yes at the first term that is. A null does not end the search, so a later term can still fail.
void Compiler::test_any(std::span<const Expression* const> terms, const Exits& exits, const auto& test_term) {
  // Terms before `harmless` are followed by one that may fail.
  std::size_t harmless = terms.size() - 1;
  while (harmless > 0 && !may_fail(*terms[harmless])) --harmless;
  const auto null_can_leave = [&](std::size_t i) {
    return i + 1 == terms.size() || (exits.unknown == exits.yes && i >= harmless);
  };
  std::optional<Address> met_null;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const bool must_note_null = !null_can_leave(i) && exits.unknown != exits.no && may_be_null(*terms[i]);
    if (must_note_null && !met_null) code_.move(Source::of(0), met_null.emplace(code_.scratch()));
    const Label next = code_.label();
    const Label if_null = null_can_leave(i) ? exits.unknown : must_note_null ? code_.label() : next;
    test_term(*terms[i], Exits{exits.yes, next, if_null});
    if (must_note_null) {
      code_.place(if_null);
      code_.move(Source::of(1), *met_null);
    }
    code_.place(next);
  }
  if (met_null) code_.jump_if_true(*met_null, exits.unknown);
  code_.jump(exits.no);
}

void Compiler::test_logic(const Expression& e, const Exits& exits) {
  std::vector<const Expression*> terms;
  collect_terms(e, e.code, terms);
  // `and` is false if any term is.
  const auto oriented = [&](const Exits& given) {
    return e.code == Code::logical_or ? given : given.negated();
  };
  test_any(terms, oriented(exits),
           [&](const Expression& term, const Exits& to) { test(term, oriented(to)); });
}

void Compiler::test_in(const Expression& e, const Exits& exits) {
  const Source value = value_of(e.args[0], exits.unknown);
  std::vector<const Expression*> items;
  for (const Expression& item : std::span(e.args).subspan(1)) items.push_back(&item);
  test_any(items, exits, [&](const Expression& item, const Exits& to) {
    const ScratchScope scope(code_);
    test_relation("=", e.args[0], value, value_of(item, to.unknown), to.yes, to.no);
  });
}

void Compiler::test_same(const Expression& first, const Held& a, const Held& b, Label yes, Label no) {
  const Label a_is_null = code_.label();
  jump_if_null(a, a_is_null);
  jump_if_null(b, no);
  test_relation("=", first, a.value, b.value, yes, no);
  code_.place(a_is_null);
  jump_if_null(b, yes);
  code_.jump(no);
}

void Compiler::test_range(const Expression& e, const Exits& exits) {
  const Expression& first = e.args[0];
  const Exits inside = (e.detail & kNegated) != 0 ? exits.negated() : exits;
  const bool sql = (e.detail & kSqlRange) != 0;
  const Held value = hold(first);
  Held low = hold(e.args[1]);
  Held high = hold(e.args[2]);
  jump_if_null(value, sql ? exits.unknown : exits.no);
  if (!sql) {  // As in Esper, nothing is inside a null bound, and the bounds may come in either order.
    jump_if_null(low, inside.no);
    jump_if_null(high, inside.no);
    const std::array bounds{low.value, high.value};
    if (bounds[0].address || bounds[1].address) {
      low = {{code_.scratch()}};
      high = {{code_.scratch()}};
      code_.call(kernel_on(first.type, *find_function("least")), bounds, *low.value.address, exits.no, e);
      code_.call(kernel_on(first.type, *find_function("greatest")), bounds, *high.value.address, exits.no, e);
    } else if (compare(first.type, bounds[0].constant, bounds[1].constant) > 0) {
      std::swap(low, high);
    }
  }
  const Label not_below = code_.label();
  const Label not_above = code_.label();
  jump_if_null(low, not_below);
  test_relation((e.detail & kOpenLow) != 0 ? "<" : "<=", first, low.value, value.value, not_below, inside.no);
  code_.place(not_below);
  jump_if_null(high, exits.unknown);
  test_relation((e.detail & kOpenHigh) != 0 ? "<" : "<=", first, value.value, high.value, not_above,
                inside.no);
  code_.place(not_above);
  jump_if_null(low, exits.unknown);
  code_.jump(inside.yes);
}

}  // namespace weir::detail::expr
