#include "io/market/dbn_records.hpp"
#include "io/market/market_readers.hpp"
#include "io/market/message_reader.hpp"

namespace weir::detail {
namespace {

class DbnReader final : public MessageReader {
 public:
  DbnReader(MarketInput input, bool has_wide_ids)
      : MessageReader(input.name, {std::endian::little, kDbnTypeAt}),
        bytes_(std::move(input.bytes), name(), "DBN"),
        metadata_(read_dbn_metadata(bytes_, name())),
        types_(add_dbn_fields(table_, metadata_, has_wide_ids, name())) {
    table_.add_derived("symbol", Type::text);
    describe(InputFormat::dbn,
             input.storage + "version " + std::to_string(metadata_.version) + ", " +
                 name_of_dbn_schema(metadata_.schema) + " of " + metadata_.dataset,
             input.is_live);
  }

  [[nodiscard]] Progress progress() const override { return bytes_.progress(); }
  [[nodiscard]] Omissions omissions() const override { return omissions_; }

 private:
  // Status, definitions, imbalances, errors, heartbeats and statistics lie between these, as mappings do.
  static constexpr std::uint8_t kFirstNotice = 0x12;
  static constexpr std::uint8_t kLastNotice = 0x18;
  static constexpr std::uint8_t kMapping = 0x16;

  static std::size_t size_of(const char* record) noexcept { return std::size_t{4} * byte_at(record); }

  Step gather(Gathered& gathered, Deadline deadline) override {
    for (;;) {
      take_rows(gathered);
      if (gathered.count > 0) return Step::rows;
      const std::string_view held = bytes_.held();
      if (held.size() > kDbnTypeAt) check_header(held.data());
      if (held.size() <= kDbnTypeAt || held.size() < size_of(held.data())) {
        if (const Flow flow = bytes_.fetch(deadline); flow != Flow::data) return step_of(flow);
      } else if (!take_other(held.substr(0, size_of(held.data())), gathered.objection)) {
        return Step::bad_row;
      }
    }
  }

  void take_rows(Gathered& gathered) {
    const std::string_view held = bytes_.held();
    std::size_t at = 0;
    std::size_t count = 0;
    std::size_t runs = 0;
    for (; count < Gathered::kMost && held.size() - at >= kDbnHeaderBytes; ++runs) {
      const DbnRecordType type = types_[byte_at(&held[at + kDbnTypeAt])];
      if (!type.is_expected || size_of(&held[at]) != type.size || held.size() - at < type.size) break;
      // Within a run of one type, finding a record does not wait for the load of the one before.
      const auto header = little_endian<std::uint16_t>(&held[at]);
      const std::size_t most = std::min(Gathered::kMost, count + (held.size() - at) / type.size);
      for (; count < most && little_endian<std::uint16_t>(&held[at]) == header; at += type.size)
        gathered.messages[count++] = &held[at];
    }
    bytes_.skip(at);
    gathered.count = count;
    gathered.are_alike = runs == 1;
  }

  /// Nothing marks the start of a record, so after a wrong header the next cannot be found.
  void check_header(const char* record) const {
    const std::uint8_t type = byte_at(record + kDbnTypeAt);
    const std::size_t usual = types_[type].size;
    if (usual == 0 && (type < kFirstNotice || type > kLastNotice))
      bytes_.fail("no record has the type " + std::to_string(type));
    const std::size_t least = type == kMapping ? mapped_symbol_at() + metadata_.symbol_size : kDbnHeaderBytes;
    if (usual == 0 ? size_of(record) < least : size_of(record) != usual)
      bytes_.fail("a record of type " + std::to_string(type) + " cannot have " +
                  std::to_string(size_of(record)) + " bytes");
  }

  /// After the symbol that was asked for. From version 2, each has a byte for its kind before it.
  [[nodiscard]] std::size_t mapped_symbol_at() const noexcept {
    return kDbnHeaderBytes + metadata_.symbol_size + (metadata_.version == 1 ? 0 : 2);
  }

  bool take_other(std::string_view record, std::string& objection) {
    const std::uint8_t type = byte_at(&record[kDbnTypeAt]);
    bytes_.skip(record.size());
    if (type == kMapping) {
      metadata_.symbols.replace(little_endian<std::uint32_t>(&record[kDbnInstrumentAt]),
                                record.substr(mapped_symbol_at(), metadata_.symbol_size));
    } else if (types_[type].size == 0) {
      ++omissions_.feed.other_records;
    } else {
      objection = "a record of type " + std::to_string(type) + " is not of the schema " +
                  name_of_dbn_schema(metadata_.schema);
    }
    return types_[type].size == 0;
  }

  [[nodiscard]] const Derived& derived(std::size_t /*column*/, const Gathered& gathered) const override {
    for (std::size_t i = 0, count = gathered.count; i < count; ++i) {
      const char* const record = gathered.messages[i];
      const Word symbol = metadata_.symbols.find(
          little_endian<std::uint32_t>(record + kDbnInstrumentAt),
          little_endian<std::uint64_t>(record + types_[byte_at(record + kDbnTypeAt)].time_at));
      symbols_[i] = symbol == 0 ? kNoValue : symbol;
    }
    return symbols_;
  }

  MessageBytes bytes_;
  mutable DbnMetadata metadata_;
  DbnRecordTypes types_;
  mutable Derived symbols_{};
  Omissions omissions_;
};

}  // namespace

std::unique_ptr<TypedReader> open_dbn(MarketInput input, const SourceOptions& options) {
  const auto ids = find_column(options.schema, "order_id");
  return std::make_unique<DbnReader>(std::move(input), ids && options.schema[*ids].type.is_decimal());
}

}  // namespace weir::detail
