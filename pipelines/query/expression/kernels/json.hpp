// Kernels on text that holds JSON. What is not there is null, and so is any part of what is not JSON.
#pragma once

#include "query/expression/kernel.hpp"

namespace weir::detail::expr::kernels {

/// The first is 1, and the last is -1.
std::optional<String> json_element(Call call, String array, std::int64_t position);
/// That of exactly this name, or else the first that differs from it just in letter case.
std::optional<String> json_member(Call call, String object, String name);
/// The elements of an array, or the characters of any other text.
std::int64_t json_length(Call call, String text);

}  // namespace weir::detail::expr::kernels
