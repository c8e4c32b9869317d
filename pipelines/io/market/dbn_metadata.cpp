#include "io/market/dbn_metadata.hpp"

#include <charconv>
#include <chrono>

#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kPreludeBytes = 8;  // The magic, the version, and the size of the rest.
constexpr unsigned kNewestVersion = 3;
constexpr std::uint8_t kByInstrumentId = 0;

class MetadataParser {
 public:
  MetadataParser(const MessageBytes& bytes, std::string_view text) noexcept : bytes_(bytes), rest_(text) {}

  void parse(DbnMetadata& metadata) {
    constexpr std::size_t kDatasetBytes = 16;
    constexpr std::size_t kFirstSymbolBytes = 22;
    const bool is_first = metadata.version == 1;
    metadata.dataset = escaped(take_text(kDatasetBytes));
    metadata.schema = take_number<std::uint16_t>();
    take((is_first ? 4 : 3) * sizeof(std::uint64_t));  // The start, the end, the limit, and once a count.
    const auto symbols_in = take_number<std::uint8_t>();
    const auto symbols_out = take_number<std::uint8_t>();
    metadata.has_ts_out = take_number<std::uint8_t>() != 0;
    const std::size_t size = metadata.symbol_size =
        is_first ? kFirstSymbolBytes : take_number<std::uint16_t>();
    take(is_first ? 47 : 53);            // Reserved.
    take(take_number<std::uint32_t>());  // A definition of the schema.
    // The symbols that were asked for, those that were partly found, and those that were not.
    for (int list = 0; list < 3; ++list) take(take_number<std::uint32_t>() * size);

    const bool is_inverse = symbols_in == kByInstrumentId && symbols_out != kByInstrumentId;
    for (auto mappings = take_number<std::uint32_t>(); mappings > 0; --mappings) {
      const std::string_view asked = take_text(size);
      for (auto terms = take_number<std::uint32_t>(); terms > 0; --terms) {
        const std::uint64_t from = take_date();
        const std::uint64_t until = take_date();
        const std::string_view found = take_text(size);
        const std::string_view id = is_inverse ? asked : found;
        std::uint32_t instrument = 0;
        const auto [end, error] = std::from_chars(id.begin(), id.end(), instrument);
        if (error == std::errc{} && end == id.end())
          metadata.symbols.add(instrument, from, until, is_inverse ? found : asked);
      }
    }
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) bytes_.fail("the metadata holds less than it lists");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Number>
  Number take_number() {
    return little_endian<Number>(take(sizeof(Number)).data());
  }

  std::string_view take_text(std::size_t size) {
    const std::string_view text = take(size);
    return text.substr(0, text.find('\0'));
  }

  /// From such as 20240701 to the first nanosecond of that day in UTC, or the nearest that there is.
  std::uint64_t take_date() {
    using namespace std::chrono;
    const auto digits = take_number<std::uint32_t>();
    const year_month_day date{year(static_cast<int>(digits / 10'000 % 10'000)), month(digits / 100 % 100),
                              day(digits % 100)};
    if (!date.ok()) bytes_.fail("the metadata has the date " + std::to_string(digits));
    if (date.year() < 1970y) return 0;
    if (date.year() > 2261y) return ~std::uint64_t{0};
    return static_cast<std::uint64_t>(nanoseconds(sys_days(date).time_since_epoch()).count());
  }

  const MessageBytes& bytes_;
  std::string_view rest_;
};

void await_bytes(MessageBytes& bytes, std::size_t size) {
  while (bytes.held().size() < size) {
    if (bytes.fetch(kForever) != Flow::data) bytes.fail_as_cut();
  }
}

}  // namespace

DbnMetadata read_dbn_metadata(MessageBytes& bytes, const std::string& name) {
  await_bytes(bytes, kPreludeBytes);
  if (!bytes.held().starts_with("DBN")) bytes.fail("it does not start with DBN");
  DbnMetadata metadata;
  metadata.version = byte_at(&bytes.held()[3]);
  if (metadata.version == 0 || metadata.version > kNewestVersion) {
    throw InputError(name + " is DBN version " + std::to_string(metadata.version) +
                     ", and weir reads versions 1 to " + std::to_string(kNewestVersion));
  }
  const std::size_t size = little_endian<std::uint32_t>(&bytes.held()[4]);
  await_bytes(bytes, kPreludeBytes + size);
  MetadataParser(bytes, bytes.held().substr(kPreludeBytes, size)).parse(metadata);
  bytes.skip(kPreludeBytes + size);
  return metadata;
}

}  // namespace weir::detail
