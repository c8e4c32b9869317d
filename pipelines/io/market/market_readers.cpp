#include "io/market/market_readers.hpp"

#include <utility>

namespace weir::detail {

std::unique_ptr<TypedReader> open_market_data(OpenedBinary opened, const SourceOptions& options) {
  const InputFormat format = opened.content.format;
  MarketInput input{std::move(opened.content.bytes), opened.stored.name, opened.stored.live, {}};
  for (const std::string& trait : opened.content.traits) input.storage += trait + ", ";
  if (format == InputFormat::dbn) return open_dbn(std::move(input), options);
  if (format == InputFormat::itch) return open_itch(std::move(input));
  return open_itch_packets(std::move(input));
}

}  // namespace weir::detail
