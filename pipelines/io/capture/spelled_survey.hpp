// What a capture of text shows about its columns, in the terms in which the text itself would.
#pragma once

#include "io/capture/capture_reader.hpp"
#include "io/infer/survey.hpp"

namespace weir::detail {

/// Takes it from the header if that covers every row, and otherwise reads on: a file to its end, and a pipe
/// as far as has arrived. Heeds the interrupt, which leaves the survey incomplete. Throws InputError.
Survey survey_spelled(CaptureReader& reader, bool live, const SourceOptions& options);

}  // namespace weir::detail
