#pragma once

#include <memory>

#include "io/input/json_framing.hpp"
#include "io/input/text_format.hpp"

namespace weir::detail {

std::unique_ptr<TextFormat> make_json_format(JsonFraming framing);

}  // namespace weir::detail
