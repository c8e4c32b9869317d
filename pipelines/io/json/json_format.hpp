#pragma once

#include <memory>

#include "io/infer/text_format.hpp"
#include "io/json/json_framing.hpp"

namespace weir::detail {

std::unique_ptr<TextFormat> make_json_format(JsonFraming framing);

}  // namespace weir::detail
