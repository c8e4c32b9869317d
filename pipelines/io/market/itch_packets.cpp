// MoldUDP64: each packet has its session, the number of its first message, a count, and so many messages.
#include <algorithm>
#include <exception>
#include <map>
#include <utility>

#include "io/bytes/limits.hpp"
#include "io/market/itch_reader.hpp"
#include "io/market/market_readers.hpp"
#include "io/market/message_bytes.hpp"
#include "io/market/sequence_record.hpp"
#include "io/market/udp_capture.hpp"

namespace weir::detail {
namespace {

class ItchPackets final : public ItchReader {
 public:
  explicit ItchPackets(MarketInput input)
      : ItchReader(input.name),
        capture_(std::move(input.bytes), name(), input.is_live),
        number_column_(table_.add_derived("sequence", Type::integer)),
        time_column_(table_.add_derived("ts_recv", Type::timestamp)) {
    describe(InputFormat::pcap, input.storage + "ITCH 5.0 in MoldUDP64", input.is_live);
  }

  [[nodiscard]] Progress progress() const override { return capture_.progress(); }

  [[nodiscard]] Omissions omissions() const override {
    Omissions all = omissions_;
    for (const auto& [name, session] : sessions_) session.numbers.count_missing(all.feed);
    return all;
  }

 private:
  static constexpr std::size_t kSessionBytes = 10;
  static constexpr std::size_t kCountAt = 18;
  static constexpr std::size_t kHeaderBytes = 20;
  static constexpr std::uint16_t kEndOfSession = 0xFFFF;
  static constexpr std::size_t kMostSessions = 1024;

  struct Session {
    ItchSession itch;
    SequenceRecord numbers;
  };

  Step gather(Gathered& gathered, Deadline deadline) override {
    if (failure_) std::rethrow_exception(failure_);
    Session* gathering = nullptr;
    while (gathered.count < Gathered::kMost) {
      if (left_ == 0) {
        if (gathered.count > 0 && info().live) break;  // The next packet may be long in coming.
        const Flow flow = next_packet(deadline, gathered.count > 0);
        if (flow == Flow::data) continue;
        if (gathered.count == 0) return step_of(flow);
        break;
      }
      std::optional<std::string> fault = objection_to(rest_);
      if (gathered.count > 0 && (fault || session_ != gathering)) break;
      gathering = session_;
      take_message(gathered, !fault);
      if (!fault) continue;
      gathered.objection = "in packet " + std::to_string(packet_.number) + ", " + *fault;
      return Step::bad_row;
    }
    derive(gathered, gathering->itch);
    return Step::rows;
  }

  /// With `has_rows`, damage looks like the end, and is thrown once they have been given.
  Flow next_packet(Deadline deadline, bool has_rows) {
    try {
      const Flow flow = capture_.next(packet_, deadline);
      if (flow == Flow::data && !enter(packet_.payload)) ++omissions_.feed.other_packets;
      if (flow == Flow::end && sessions_.empty() && omissions_.feed.other_packets > 0)
        throw InputError(name() + " is a packet capture, but holds no ITCH 5.0 in MoldUDP64");
      return flow;
    } catch (const InputError&) {
      if (!has_rows) throw;
      failure_ = std::current_exception();
      return Flow::end;
    }
  }

  /// False if it is other traffic. Ports tell nothing, so that goes by the session or else the first message.
  bool enter(std::string_view payload) {
    if (payload.size() < kHeaderBytes) return false;
    const std::uint16_t count = big_endian_16(&payload[kCountAt]);
    const bool is_heartbeat = count == 0 || count == kEndOfSession;
    rest_ = payload.substr(kHeaderBytes);
    if (is_heartbeat && !rest_.empty()) return false;
    const std::string_view name = payload.substr(0, kSessionBytes);
    auto found = sessions_.find(name);
    if (found == sessions_.end()) {
      const bool is_itch = is_heartbeat
                               ? std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; })
                               : rest_.size() > kItchPrefixBytes &&
                                     !itch_objection(rest_[kItchPrefixBytes], big_endian_16(rest_.data()));
      if (!is_itch) return false;
      if (sessions_.size() == kMostSessions)
        throw InputError(this->name() + " has more than the limit of " + std::to_string(kMostSessions) +
                         " sessions");
      found = sessions_.try_emplace(std::string(name)).first;
    }
    session_ = &found->second;
    left_ = is_heartbeat ? 0 : count;
    number_ = big_endian_64(&payload[kSessionBytes]);
    if (integer_of(number_) < 0 || integer_of(number_ + left_) < 0) number_ = 0;
    if (number_ == 0) return true;
    session_->numbers.expect_below(number_);
    session_->numbers.expect_below(number_ + left_);
    return true;
  }

  static bool is_whole(std::string_view rest) {
    return rest.size() > kItchPrefixBytes && rest.size() >= kItchPrefixBytes + big_endian_16(rest.data());
  }

  static std::optional<std::string> objection_to(std::string_view rest) {
    if (!is_whole(rest)) return "a message is cut short, as by a snapshot length that is too small";
    return itch_objection(rest[kItchPrefixBytes], big_endian_16(rest.data()));
  }

  /// Gathers it if it is good and new. A bad one counts as missing, so that a good copy can still come.
  void take_message(Gathered& gathered, bool is_good) {
    if (!is_whole(rest_)) {
      left_ = 0;
      return;
    }
    const std::string_view message = rest_.substr(kItchPrefixBytes, big_endian_16(rest_.data()));
    rest_.remove_prefix(kItchPrefixBytes + message.size());
    --left_;
    const std::uint64_t number = number_ == 0 ? kNoValue : number_++;
    if (!is_good) return;
    if (number != kNoValue && !session_->numbers.take(number)) {
      ++omissions_.feed.duplicates;
      return;
    }
    const std::size_t index = gathered.count++;
    char* const copy = &copies_[index * kLongestItchMessage];
    message.copy(copy, kLongestItchMessage);
    gathered.messages[index] = copy;
    numbers_[index] = number;
    times_[index] = packet_.time ? word_of(*packet_.time) : kNoValue;
  }

  [[nodiscard]] const Derived& derived(std::size_t column, const Gathered& gathered) const override {
    return column == number_column_ ? numbers_
           : column == time_column_ ? times_
                                    : ItchReader::derived(column, gathered);
  }

  UdpCapture capture_;
  std::size_t number_column_;
  std::size_t time_column_;
  std::map<std::string, Session, std::less<>> sessions_;
  Omissions omissions_;
  std::exception_ptr failure_;

  CapturedPacket packet_;
  Session* session_ = nullptr;
  std::string_view rest_;
  std::size_t left_ = 0;      // Messages in `rest_`.
  std::uint64_t number_ = 0;  // Of the first of them, or 0 if packets are not numbered.

  std::vector<char> copies_ = std::vector<char>(Gathered::kMost * kLongestItchMessage + kPadding);
  Derived numbers_{};
  Derived times_{};
};

}  // namespace

std::unique_ptr<TypedReader> open_itch_packets(MarketInput input) {
  return std::make_unique<ItchPackets>(std::move(input));
}

}  // namespace weir::detail
