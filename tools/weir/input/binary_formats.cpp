#include "input/binary_formats.hpp"

#include <utility>

#include "io/arrow/files.hpp"
#include "io/market/market_readers.hpp"
#include "io/typed/typed_source.hpp"

namespace weir::cli {
namespace {

std::unique_ptr<TypedReader> reader_of(OpenedBinary input, std::size_t count, const SourceOptions& options) {
  if (input.stored.read_memory) return input.stored.read_memory(options);
  if (is_market_data(input.content.format)) return open_market_data(std::move(input), options);
  return read_arrow_file(std::move(input), count, options);
}

}  // namespace

std::vector<std::unique_ptr<Source>> open_binary(std::vector<OpenedBinary> inputs,
                                                 const SourceOptions& options) {
  std::vector<std::unique_ptr<TypedReader>> readers;
  readers.reserve(inputs.size());
  for (OpenedBinary& input : inputs) readers.push_back(reader_of(std::move(input), inputs.size(), options));
  return open_typed(std::move(readers), options);
}

}  // namespace weir::cli
