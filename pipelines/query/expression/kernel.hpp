// A kernel is a plain function on values that are not null. Its C++ signature says all that is needed:
//
//   std::int64_t   a long, a timestamp or a bool       Call, first     it may fail, or make text
//   double, String   a double, a string                  const State&    a constant, compiled once
//   Word           a value of any type                 std::optional   its result may be null
//
// A State has `static std::optional<State> from(Source)`. That declines the constant by returning nothing,
// so that the function's next kernel is tried, or refuses the query by throwing EvaluationError. A State with
// no `from` is made by `Scalar::compile`, and its kernels take a Call.
#pragma once

#include <optional>
#include <string>

#include "query/expression/bytecode.hpp"

namespace weir::detail::expr {

struct String {
  /// Short text is in the word, so the view lasts only as long as this does.
  [[nodiscard]] std::string_view view() const noexcept { return text_of(word); }

  Word word;
};

class Call {
 public:
  Call(const Step& step, Machine& machine) noexcept : step_(&step), machine_(&machine) {}

  [[nodiscard]] const CallSite& site() const noexcept { return *step_->site; }
  [[nodiscard]] TextBuffer& text() const noexcept { return machine_->text; }
  /// Empty, and the kernel's own until it returns.
  [[nodiscard]] std::string& workspace() const noexcept { return machine_->workspace.take(); }

 private:
  const Step* step_;
  Machine* machine_;
};

/// Throws EvaluationError: the text of the call, and then `cause`.
[[noreturn, gnu::cold]] void fail_at(const CallSite& site, const char* cause);

/// Which operands are constants in the step itself. The rest are addresses.
enum class Constants : std::uint8_t { none, first, all_but_first };

constexpr bool is_among(Constants constants, std::size_t position) noexcept {
  return constants == (position == 0 ? Constants::first : Constants::all_but_first);
}

struct Kernel {
  std::size_t arity = 0;
  std::array<std::optional<Storage>, kMostOperands> takes{};  ///< Absent where any word will do.
  std::optional<Storage> gives{};
  bool is_predicate = false;  ///< Its step stores nothing, and tests the result.
  bool gives_null = false;    ///< Its step tests whether there is a result.
  bool may_fail = false;

  /// Makes the state that stands in for the argument at `compiled`. Null if it declines.
  std::shared_ptr<const void> (*compile)(Word constant) = nullptr;
  std::size_t compiled = 0;

  std::array<Action, 3> actions{};  ///< By Constants. A kernel of one argument has only the first.
};

}  // namespace weir::detail::expr
