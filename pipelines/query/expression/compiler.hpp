// Turns expressions into steps. An argument that its expression does not need is jumped over, so it cannot
// fail, and the order in which arguments are worked out decides which error is reported.
#pragma once

#include "query/expression/assembler.hpp"

namespace weir::detail::expr {

class Compiler {
 public:
  struct Use {
    Bank assigns_to;
    std::size_t width;
    std::size_t most_rows;
    bool rows_may_be_absent;  ///< All but the frame.
    bool target_is_clear;     ///< None of the slots that it assigns is flagged as null beforehand.
  };
  static constexpr Use kForResults{Bank::target, 1, 1, true, false};
  static constexpr Use for_events(std::size_t width) {
    return {Bank::event, width, kMostRowsAtOnce, false, false};
  }

  explicit Compiler(const Use& use) : use_(use) {}

  [[nodiscard]] Assembler& code() noexcept { return code_; }

  /// Goes on only if the condition is true.
  void require(const Expression& condition, Label otherwise);

  /// A value that cannot be null leaves its slot's flag alone, unless something else may have set that.
  void assign(const Expression& value, Slot slot, bool flag_may_be_set = false);
  void assign(std::span<const Assignment> assignments, bool flags_may_be_set = false);

  [[nodiscard]] std::shared_ptr<const Bytecode> finish() { return code_.link(use_.width, use_.most_rows); }

 private:
  struct Exits {
    [[nodiscard]] Exits negated() const noexcept { return {no, yes, unknown}; }

    Label yes;
    Label no;
    Label unknown;
  };

  /// A value that has been worked out, and may be null.
  struct Held {
    Source value;
    const Expression* leaf = nullptr;  ///< A constant or a read can be asked again.
    std::optional<Address> is_null{};  ///< Otherwise this says, if it can be.
  };

  // Values. These go on with the value, or jump to `if_null`.
  Source value_of(const Expression& e, Label if_null);
  void compute(const Expression& e, Address into, Label if_null);
  void call(const Expression& e, Address into, Label otherwise, Label if_null);
  void fold(const Expression& e, Address into, Label if_null);
  void truth_of(const Expression& e, Address into, Label if_null);
  void choose(const Expression& e, Address into, Label if_null);
  void coalesce(const Expression& e, Address into, Label if_null);
  void nullif(const Expression& e, Address into, Label if_null);

  Held hold(const Expression& e);
  void jump_if_null(const Held& held, Label to);

  // Conditions. These always leave by one of the exits.
  void test(const Expression& e, const Exits& exits);
  void test_value(const Expression& e, const Exits& exits);
  void test_logic(const Expression& e, const Exits& exits);
  void test_in(const Expression& e, const Exits& exits);
  void test_range(const Expression& e, const Exits& exits);
  void test_same(const Expression& first, const Held& a, const Held& b, Label yes, Label no);
  void test_any(std::span<const Expression* const> terms, const Exits& exits, const auto& test_term);
  void test_relation(std::string_view name, const Expression& first, const Source& a, const Source& b,
                     Label yes, Label no);

  [[nodiscard]] bool may_be_null(const Expression& e) const;

  Use use_;
  Assembler code_;
};

}  // namespace weir::detail::expr
