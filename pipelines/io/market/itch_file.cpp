#include "io/bytes/ascii.hpp"
#include "io/market/itch_reader.hpp"
#include "io/market/market_readers.hpp"
#include "io/market/message_bytes.hpp"

namespace weir::detail {
namespace {

class ItchFile final : public ItchReader {
 public:
  explicit ItchFile(MarketInput input)
      : ItchReader(input.name), bytes_(std::move(input.bytes), name(), "ITCH") {
    describe(InputFormat::itch, input.storage + "version 5.0", input.is_live);
  }

  [[nodiscard]] Progress progress() const override { return bytes_.progress(); }

 private:
  static constexpr std::string_view kEndOfSession{"\0\0", kItchPrefixBytes};  // A message of no bytes.

  Step gather(Gathered& gathered, Deadline deadline) override {
    for (;;) {
      take_messages(gathered);
      if (gathered.count > 0) break;
      if (take_unknown(gathered.objection)) return Step::bad_row;
      if (const Flow flow = bytes_.fetch(deadline, kEndOfSession); flow != Flow::data) return step_of(flow);
    }
    derive(gathered, session_);
    return Step::rows;
  }

  void take_messages(Gathered& gathered) {
    const std::array<ItchType, 256>& types = itch_types();
    const std::string_view held = bytes_.held();
    std::size_t at = 0;
    std::size_t count = 0;
    while (count < Gathered::kMost && held.size() - at > kItchPrefixBytes) {
      const char* const message = &held[at + kItchPrefixBytes];
      const std::size_t size = types[byte_at(message)].size;
      const std::size_t stated = big_endian_16(&held[at]);  // Some writers leave it 0.
      if (size == 0 || (stated != size && stated != 0) || held.size() - at < kItchPrefixBytes + size) break;
      gathered.messages[count++] = message;
      at += kItchPrefixBytes + size;
    }
    bytes_.skip(at);
    gathered.count = count;
  }

  /// A type that a later revision added can be passed over, if it has its size. Any other fault loses the
  /// place.
  bool take_unknown(std::string& objection) {
    const std::string_view held = bytes_.held();
    if (held.size() <= kItchPrefixBytes) return false;
    const char type = held[kItchPrefixBytes];
    const std::size_t usual = itch_types()[byte_at(&type)].size;
    const std::size_t stated = big_endian_16(held.data());
    const auto fault = itch_objection(type, stated == 0 ? usual : stated);
    if (!fault) return false;
    if (usual != 0 || stated == 0 || stated > UINT8_MAX || !is_letter(type)) bytes_.fail(*fault);
    if (held.size() < kItchPrefixBytes + stated) return false;
    objection = *fault;
    bytes_.skip(kItchPrefixBytes + stated);
    return true;
  }

  MessageBytes bytes_;
  ItchSession session_;
};

}  // namespace

std::unique_ptr<TypedReader> open_itch(MarketInput input) {
  return std::make_unique<ItchFile>(std::move(input));
}

}  // namespace weir::detail
