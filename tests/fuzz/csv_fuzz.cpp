// Any bytes as delimited text, or as whatever detection takes them for, archives included.
#include "fuzz/reader_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weir::detail;
  SourceOptions options = harness::options_for(size);
  if (size % 3 == 0) options.format = InputFormat::csv;
  harness::check_reader({reinterpret_cast<const char*>(data), size}, options);
  return 0;
}
