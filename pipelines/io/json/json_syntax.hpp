#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/infer/keyed_syntax.hpp"
#include "io/json/json_framing.hpp"

namespace weir::detail {

/// The elements of rows that are arrays have these `names`, and past those are c1, c2 and so on by position.
std::unique_ptr<KeyedSyntax> make_json_syntax(JsonFraming framing,
                                              const std::vector<std::string>& names = {});

}  // namespace weir::detail
