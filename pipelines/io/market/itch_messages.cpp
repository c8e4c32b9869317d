#include "io/market/itch_messages.hpp"

#include <algorithm>
#include <string_view>

#include "io/bytes/encoding.hpp"

namespace weir::detail {
namespace {

struct ItchField {
  std::string_view name{};
  FieldKind kind = FieldKind::text;
  std::uint8_t size = 1;
};

/// The fields after the header, back to back.
struct ItchLayout {
  char type;
  std::array<ItchField, 14> fields;
};

constexpr std::size_t kItchHeaderBytes = 11;

constexpr ItchField itch_count(std::string_view name, std::uint8_t size) {
  return {name, FieldKind::count, size};
}
constexpr ItchField itch_price(std::string_view name) { return {name, FieldKind::price_4, 4}; }
constexpr ItchField itch_text(std::string_view name, std::uint8_t size = 1) {
  return {name, FieldKind::text, size};
}

constexpr ItchField kStock{"stock", FieldKind::derived, kItchStockBytes};
constexpr ItchField kReserved{"reserved", FieldKind::derived};
constexpr ItchField kOrder = itch_count("order_ref", 8);
constexpr ItchField kSide = itch_text("side");
constexpr ItchField kShares = itch_count("shares", 4);
constexpr ItchField kPrice = itch_price("price");
constexpr ItchField kMatch = itch_count("match_number", 8);
constexpr ItchField kMpid = itch_text("mpid", 4);

constexpr ItchLayout kItchLayouts[] = {
    {'A', {kOrder, kSide, kShares, kStock, kPrice}},
    {'U', {kOrder, itch_count("new_order_ref", 8), kShares, kPrice}},
    {'E', {kOrder, kShares, kMatch}},
    {'C', {kOrder, kShares, kMatch, itch_text("printable"), kPrice}},
    {'F', {kOrder, kSide, kShares, kStock, kPrice, kMpid}},
    {'X', {kOrder, kShares}},
    {'D', {kOrder}},
    {'P', {kOrder, kSide, kShares, kStock, kPrice, kMatch}},
    {'Q', {itch_count("shares", 8), kStock, kPrice, kMatch, itch_text("cross_type")}},
    {'B', {kMatch}},
    {'S', {itch_text("event_code")}},
    {'H', {kStock, itch_text("trading_state"), kReserved, itch_text("reason", 4)}},
    {'I',
     {itch_count("paired_shares", 8), itch_count("imbalance_shares", 8), itch_text("imbalance_direction"),
      kStock, itch_price("far_price"), itch_price("near_price"), itch_price("reference_price"),
      itch_text("cross_type"), itch_text("price_variation")}},
    {'R',
     {kStock, itch_text("market_category"), itch_text("financial_status"), itch_count("round_lot_size", 4),
      itch_text("round_lots_only"), itch_text("issue_class"), itch_text("issue_subtype", 2),
      itch_text("authenticity"), itch_text("short_sale_threshold"), itch_text("ipo_flag"),
      itch_text("luld_tier"), itch_text("etp_flag"), itch_count("etp_leverage", 4), itch_text("inverse")}},
    {'Y', {kStock, itch_text("reg_sho_action")}},
    {'L',
     {kMpid, kStock, itch_text("primary_maker"), itch_text("maker_mode"), itch_text("participant_state")}},
    {'V',
     {{{"level_1", FieldKind::price_8, 8},
       {"level_2", FieldKind::price_8, 8},
       {"level_3", FieldKind::price_8, 8}}}},
    {'W', {itch_text("breached_level")}},
    {'K', {kStock, itch_count("release_time", 4), itch_text("release_qualifier"), itch_price("ipo_price")}},
    {'J',
     {kStock, itch_price("reference_price"), itch_price("upper_collar"), itch_price("lower_collar"),
      itch_count("collar_extension", 4)}},
    {'h', {kStock, itch_text("market_code"), itch_text("halt_action")}},
    {'N', {kStock, itch_text("interest_flag")}},
    {'O',
     {kStock, itch_text("open_eligible"), itch_price("min_price"), itch_price("max_price"),
      itch_price("near_price"), itch_count("near_time", 8), itch_price("lower_collar"),
      itch_price("upper_collar")}},
};

/// Calls `visit(type, field, offset)`.
template <class Visit>
constexpr void for_each_itch_field(const Visit& visit) {
  for (const ItchLayout& layout : kItchLayouts) {
    std::size_t offset = kItchHeaderBytes;
    for (const ItchField& field : layout.fields) {
      if (field.name.empty()) break;
      visit(static_cast<std::uint8_t>(layout.type), field, offset);
      offset += field.size;
    }
  }
}

constexpr std::array<ItchType, 256> kItchTypes = [] {
  std::array<ItchType, 256> types{};
  for_each_itch_field([&](std::uint8_t type, const ItchField& field, std::size_t offset) {
    types[type].size = static_cast<std::uint8_t>(offset + field.size);
    if (field.name == kStock.name) types[type].stock_at = static_cast<std::uint8_t>(offset);
  });
  return types;
}();
static_assert(std::ranges::max(kItchTypes, {}, &ItchType::size).size == kLongestItchMessage);

}  // namespace

const std::array<ItchType, 256>& itch_types() { return kItchTypes; }

ItchDerivedColumns add_itch_fields(FieldTable& table) {
  const auto add_to_all = [&](std::string_view name, FieldKind kind, std::size_t offset, std::size_t size) {
    for (const ItchLayout& layout : kItchLayouts)
      table.add(static_cast<std::uint8_t>(layout.type), name, kind, offset, size);
  };
  ItchDerivedColumns derived;
  add_to_all("type", FieldKind::text, 0, 1);
  add_to_all("ts", FieldKind::time, 5, 6);
  derived.stock = table.add_derived(kStock.name, Type::text);
  for_each_itch_field([&](std::uint8_t type, const ItchField& field, std::size_t offset) {
    if (field.kind != FieldKind::derived) table.add(type, field.name, field.kind, offset, field.size);
  });
  add_to_all("stock_locate", FieldKind::count, kItchLocateAt, 2);
  add_to_all("tracking_number", FieldKind::count, 3, 2);
  derived.order_side = table.add_derived("order_side", Type::text);
  derived.order_price = table.add_derived("order_price", Type::decimal(4));
  return derived;
}

std::optional<std::string> itch_objection(char type, std::size_t size) {
  const std::size_t usual = kItchTypes[static_cast<std::uint8_t>(type)].size;
  if (usual == 0) return "no message of ITCH 5.0 has the type " + cite({&type, 1});
  if (size == usual) return std::nullopt;
  return "a message of type " + cite({&type, 1}) + " has " + std::to_string(usual) + " bytes, not " +
         std::to_string(size);
}

}  // namespace weir::detail
