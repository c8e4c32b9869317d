// The scalar functions and operators. Each is one row of a table: its name, its types, and its kernels.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/expression/kernel.hpp"

namespace weir::detail::expr {

/// What an argument must be. Those that are `alike` or a `number` are converted to one type.
enum class Takes : std::uint8_t { as_before, alike, number, real, digits, whole, text, boolean, time };

inline constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();

struct Signature {
  [[nodiscard]] constexpr Takes takes_at(std::size_t position) const noexcept {
    if (position >= takes.size()) position = takes.size() - 1;
    while (takes[position] == Takes::as_before) --position;
    return takes[position];
  }

  std::array<Takes, 4> takes;
  Type (*gives)(std::span<const Expression> converted_args);
  std::size_t fewest = 1;
  std::size_t most = fewest;
};

struct Scalar {
  /// Whether a column that it is given must be a number.
  [[nodiscard]] constexpr bool takes_amounts() const noexcept {
    return signature.takes[0] == Takes::number || signature.takes[0] == Takes::real;
  }

  std::string_view name;
  Signature signature;
  /// The first that suits the arguments is used. If there may be any number, it is applied from the left.
  std::span<const Kernel* const> kernels;
  Code code = Code::call;  ///< Any other has no kernels.
  /// For a state that is made of several constants, which its kernels then take as one. Throws QueryError.
  void (*compile)(Expression& call) = nullptr;
};

/// Those that a query calls by name.
std::vector<std::string> scalar_function_names();

// These give null for an unknown name.
const Scalar* find_function(std::string_view name) noexcept;
const Scalar* find_operator(std::string_view name) noexcept;

/// Gives a call the kernel for its types, and that kernel's state. Throws EvaluationError.
void bind_kernel(Expression& call, const Scalar& scalar);

/// For a scalar that takes any one type.
const Kernel& kernel_on(Type type, const Scalar& scalar);

}  // namespace weir::detail::expr
