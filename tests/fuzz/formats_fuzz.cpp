// Any bytes as FIX, logfmt, lines for a pattern, JSON with a prefix or in arrays, a zip, DBN, ITCH or
// packets. The seeds have one of each, and detection picks the reader.
#include "fuzz/reader_checks.hpp"
#include "io/market/market_readers.hpp"
#include "io/typed/typed_source.hpp"

namespace weir::detail {
namespace {

std::vector<std::unique_ptr<Source>> open_market(std::vector<OpenedBinary> inputs,
                                                 const SourceOptions& options) {
  if (!is_market_data(inputs.front().content.format)) throw InputError("another format");
  std::vector<std::unique_ptr<TypedReader>> readers;
  readers.push_back(open_market_data(std::move(inputs.front()), options));
  return open_typed(std::move(readers), options);
}

}  // namespace
}  // namespace weir::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weir::detail;
  SourceOptions options = harness::With().threads(0);
  options.open_binary = open_market;
  options.guess_time_column = size % 2 == 0;
  if (size % 16 == 1) options.format = InputFormat::fix;
  if (size % 16 == 3) options.format = InputFormat::logfmt;
  if (size % 16 == 5) options.pattern = R"((?P<ts>\S*) (?:(?P<n>\d+)|(?P<n>.)x)?(?P<rest>.*))";
  harness::check_reader({reinterpret_cast<const char*>(data), size}, options);
  return 0;
}
