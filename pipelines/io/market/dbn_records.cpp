#include "io/market/dbn_records.hpp"

#include <string_view>

#include "io/bytes/errors.hpp"

namespace weir::detail {
namespace {

enum class DbnShape : std::uint8_t { none, trade, mbp_1, mbp_10, mbo, ohlcv, bbo, cmbp_1, cbbo };

struct DbnSchema {
  std::string_view name;
  DbnShape shape = DbnShape::none;
};

/// By their numbers.
constexpr std::array<DbnSchema, 20> kDbnSchemas{{
    {"mbo", DbnShape::mbo},
    {"mbp-1", DbnShape::mbp_1},
    {"mbp-10", DbnShape::mbp_10},
    {"tbbo", DbnShape::mbp_1},
    {"trades", DbnShape::trade},
    {"ohlcv-1s", DbnShape::ohlcv},
    {"ohlcv-1m", DbnShape::ohlcv},
    {"ohlcv-1h", DbnShape::ohlcv},
    {"ohlcv-1d", DbnShape::ohlcv},
    {"definition"},
    {"statistics"},
    {"status"},
    {"imbalance"},
    {"ohlcv-eod", DbnShape::ohlcv},
    {"cmbp-1", DbnShape::cmbp_1},
    {"cbbo-1s", DbnShape::cbbo},
    {"cbbo-1m", DbnShape::cbbo},
    {"tcbbo", DbnShape::cmbp_1},
    {"bbo-1s", DbnShape::bbo},
    {"bbo-1m", DbnShape::bbo},
}};

struct DbnType {
  std::uint8_t number;
  DbnShape shape;
};

constexpr std::array<DbnType, 17> kDbnTypes{{
    {0x00, DbnShape::trade},
    {0x01, DbnShape::mbp_1},
    {0xC5, DbnShape::mbp_1},
    {0xA0, DbnShape::mbo},
    {0x11, DbnShape::ohlcv},
    {0x20, DbnShape::ohlcv},
    {0x21, DbnShape::ohlcv},
    {0x22, DbnShape::ohlcv},
    {0x23, DbnShape::ohlcv},
    {0x24, DbnShape::ohlcv},
    {0xC3, DbnShape::bbo},
    {0xC4, DbnShape::bbo},
    {0xB1, DbnShape::cmbp_1},
    {0xC2, DbnShape::cmbp_1},
    {0xC0, DbnShape::cbbo},
    {0xC1, DbnShape::cbbo},
    {0x0A, DbnShape::mbp_10},
}};

/// Calls `add(name, kind, offset, size)` for each field.
template <class Add>
DbnRecordType lay_out_record(DbnShape shape, const Add& add) {
  using enum FieldKind;
  const std::uint8_t time_at = shape == DbnShape::ohlcv ? 8 : shape == DbnShape::mbo ? 40 : 32;
  if (shape != DbnShape::ohlcv) add("ts_recv", time, time_at, 8);
  add("ts_event", time, 8, 8);
  add("rtype", count, kDbnTypeAt, 1);
  add("publisher_id", count, 2, 2);
  add("instrument_id", count, kDbnInstrumentAt, 4);
  if (shape == DbnShape::ohlcv) {
    add("open", price_9, 16, 8);
    add("high", price_9, 24, 8);
    add("low", price_9, 32, 8);
    add("close", price_9, 40, 8);
    add("volume", count, 48, 8);
    return {56, time_at};
  }
  if (shape == DbnShape::mbo) {
    add("action", text, 38, 1);
    add("side", text, 39, 1);
    add("price", price_9, 24, 8);
    add("size", count, 32, 4);
    add("channel_id", count, 37, 1);
    add("order_id", id, 16, 8);
    add("flags", count, 36, 1);
    add("ts_in_delta", difference, 48, 4);
    add("sequence", count, 52, 4);
    return {56, time_at};
  }

  const bool is_sampled = shape == DbnShape::bbo || shape == DbnShape::cbbo;
  const bool is_consolidated = shape == DbnShape::cmbp_1 || shape == DbnShape::cbbo;
  if (!is_sampled) add("action", text, 28, 1);
  add("side", text, 29, 1);
  if (!is_sampled && !is_consolidated) add("depth", count, 31, 1);
  add("price", price_9, 16, 8);
  add("size", count, 24, 4);
  add("flags", count, 30, 1);
  if (!is_sampled) add("ts_in_delta", difference, 40, 4);
  if (!is_consolidated) add("sequence", count, 44, 4);
  const int levels = shape == DbnShape::trade ? 0 : shape == DbnShape::mbp_10 ? 10 : 1;
  std::uint16_t at = 48;
  for (int level = 0; level < levels; ++level, at += 32) {
    const std::string number = "_0" + std::to_string(level);
    add("bid_px" + number, price_9, at, 8);
    add("ask_px" + number, price_9, at + 8, 8);
    add("bid_sz" + number, count, at + 16, 4);
    add("ask_sz" + number, count, at + 20, 4);
    add((is_consolidated ? "bid_pb" : "bid_ct") + number, count, at + 24, is_consolidated ? 2 : 4);
    add((is_consolidated ? "ask_pb" : "ask_ct") + number, count, at + 28, is_consolidated ? 2 : 4);
  }
  return {at, time_at};
}

}  // namespace

DbnRecordTypes add_dbn_fields(FieldTable& table, const DbnMetadata& metadata, bool has_wide_ids,
                              const std::string& name) {
  const bool is_mixed = metadata.schema == DbnMetadata::kMixed;
  const DbnShape shape =
      metadata.schema < kDbnSchemas.size() ? kDbnSchemas[metadata.schema].shape : DbnShape::none;
  if (shape == DbnShape::none && !is_mixed) {
    throw InputError(name + " has the DBN schema " + name_of_dbn_schema(metadata.schema) +
                     ", and weir reads trades, quotes, orders and bars; convert it with dbn --csv");
  }
  DbnRecordTypes types;
  for (const DbnType& each : kDbnTypes) {
    const bool is_expected = is_mixed || each.shape == shape;
    const auto add = [&](std::string_view column, FieldKind kind, std::size_t offset, std::size_t size) {
      if (kind == FieldKind::id && has_wide_ids) kind = FieldKind::wide_id;
      if (is_expected) table.add(each.number, column, kind, offset, size);
    };
    DbnRecordType& type = types[each.number] = lay_out_record(each.shape, add);
    type.is_expected = is_expected;
    if (!metadata.has_ts_out) continue;
    add("ts_out", FieldKind::time, type.size, sizeof(std::uint64_t));
    type.size += sizeof(std::uint64_t);
  }
  return types;
}

std::string name_of_dbn_schema(std::uint16_t schema) {
  if (schema == DbnMetadata::kMixed) return "mixed schemas";
  return schema < kDbnSchemas.size() ? std::string(kDbnSchemas[schema].name) : std::to_string(schema);
}

}  // namespace weir::detail
