#include "io/market/itch_reader.hpp"

#include <algorithm>
#include <utility>

#include "io/market/message_bytes.hpp"

namespace weir::detail {

ItchReader::ItchReader(std::string name)
    : MessageReader(std::move(name), {std::endian::big, 0}), columns_(add_itch_fields(table_)) {
  order_sides_.fill(kNoValue);
  order_prices_.fill(kNoValue);
}

void ItchReader::derive(const Gathered& gathered, ItchSession& session) {
  const std::array<ItchType, 256>& types = itch_types();
  const std::size_t count = gathered.count;
  for (std::size_t i = 0; i < count; ++i) {
    const char* const message = gathered.messages[i];
    const std::size_t locate = big_endian_16(message + kItchLocateAt);
    if (locate >= session.listings.size()) session.listings.resize(locate + 1);
    // A capture may begin after the directory, so any message that has both tells what a code means.
    ItchSession::Listing& listing = session.listings[locate];
    const std::size_t stock_at = types[byte_at(message)].stock_at;
    const Word known = locate == 0 ? 0 : listing.spelling;  // That code is for messages about no stock.
    const Word own = little_endian<Word>(message + stock_at);
    const Word spelling = stock_at == 0 ? known : own;
    if (spelling != listing.spelling) listing = {spelling, 0};
    stocks_[i] = listing.stock != 0 ? listing.stock : unusual_stock(listing);
  }
  if (!is_bound(columns_.order_side) && !is_bound(columns_.order_price)) return;
  for (std::size_t i = 0; i < count; ++i) follow_order(gathered.messages[i], session, i);
}

Word ItchReader::unusual_stock(ItchSession::Listing& listing) {
  const Word stock =
      padded_text({reinterpret_cast<const char*>(&listing.spelling), kItchStockBytes}, long_text_);
  if (is_long_text(stock)) return stock;
  return listing.stock = stock == 0 ? kNoValue : stock;
}

void ItchReader::follow_order(const char* message, ItchSession& session, std::size_t index) {
  order_sides_[index] = order_prices_[index] = kNoValue;
  const char type = *message;
  if (std::string_view("AFECXDU").find(type) == std::string_view::npos) return;
  const std::uint64_t reference = big_endian_64(message + 11);
  const char* const rest = message + 19;
  auto& orders = session.orders;
  const auto found =
      type == 'A' || type == 'F'
          ? orders
                .insert_or_assign(
                    reference, ItchSession::Order{big_endian_32(rest + 13), big_endian_32(rest + 1), *rest})
                .first
          : orders.find(reference);
  const bool is_known = found != orders.end();
  const char side = is_known ? found->second.side : '\0';
  if (is_known) {
    ItchSession::Order& order = found->second;
    if (side == 'B' || side == 'S') order_sides_[index] = short_text({&side, 1});
    order_prices_[index] = order.price;
    if (type == 'E' || type == 'C' || type == 'X')
      order.shares -= std::min(order.shares, big_endian_32(rest));
    if (type == 'D' || type == 'U' || order.shares == 0) orders.erase(found);
  }
  if (type == 'U') orders[big_endian_64(rest)] = {big_endian_32(rest + 12), big_endian_32(rest + 8), side};
}

const MessageReader::Derived& ItchReader::derived(std::size_t column, const Gathered& /*gathered*/) const {
  return column == columns_.stock ? stocks_ : column == columns_.order_side ? order_sides_ : order_prices_;
}

}  // namespace weir::detail
