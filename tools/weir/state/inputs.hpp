// The columns, types and time unit of each input, which a run that resumes must keep.
#pragma once

#include "input/input.hpp"
#include "weir/base/codec.hpp"

namespace weir::cli {

void save_readings(Saver& saver, const Input& input);
/// Into `needs.earlier`.
void load_readings(Loader& saved, InputNeeds& needs);

}  // namespace weir::cli
