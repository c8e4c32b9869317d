// What a file and a packet capture of ITCH share: the columns, and what earlier messages tell of later ones.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/market/itch_messages.hpp"
#include "io/market/message_reader.hpp"

namespace weir::detail {

/// Locate codes and order references mean something only within one session.
struct ItchSession {
  struct Listing {
    Word spelling = 0;  ///< As the messages have it.
    Word stock = 0;     ///< 0 unless that is short text.
  };
  struct Order {
    std::uint32_t price = 0;
    std::uint32_t shares = 0;
    char side = 0;
  };

  std::vector<Listing> listings;                    ///< By locate code.
  std::unordered_map<std::uint64_t, Order> orders;  ///< Those that rest, if a column needs them.
};

class ItchReader : public MessageReader {
 protected:
  explicit ItchReader(std::string name);

  /// Once for each gathering, whose messages are all valid and of one session.
  void derive(const Gathered& gathered, ItchSession& session);
  [[nodiscard]] const Derived& derived(std::size_t column, const Gathered& gathered) const override;

 private:
  Word unusual_stock(ItchSession::Listing& listing);
  void follow_order(const char* message, ItchSession& session, std::size_t index);

  ItchDerivedColumns columns_;
  Derived stocks_{};
  Derived order_sides_{};
  Derived order_prices_{};
};

}  // namespace weir::detail
