#include "io/market/udp_capture.hpp"

#include <pcap/pcap.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"
#include "io/market/message_bytes.hpp"
#include "io/time/epoch.hpp"

namespace weir::detail {
namespace {

std::string_view after(std::string_view bytes, std::size_t size) {
  return bytes.substr(std::min(size, bytes.size()));
}

struct LinkHeader {
  std::size_t size = 0;
  std::optional<std::size_t> ether_type_at{};  // Without one, only IP follows.
};

std::optional<LinkHeader> link_header(int link) {
  switch (link) {
    case DLT_EN10MB: return LinkHeader{14, 12};
    case DLT_LINUX_SLL: return LinkHeader{16, 14};
    case DLT_LINUX_SLL2: return LinkHeader{20, 0};
    case DLT_NULL:
    case DLT_LOOP: return LinkHeader{4};
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6: return LinkHeader{};
    default: return std::nullopt;
  }
}

std::string_view ip_packet_in(std::string_view frame, LinkHeader header) {
  if (frame.size() < header.size) return {};
  std::string_view rest = frame.substr(header.size);
  if (!header.ether_type_at) return rest;
  constexpr std::size_t kTagBytes = 4;
  std::uint16_t type = big_endian_16(&frame[*header.ether_type_at]);
  for (; (type == 0x8100 || type == 0x88A8 || type == 0x9100) && rest.size() >= kTagBytes;
       rest.remove_prefix(kTagBytes))
    type = big_endian_16(&rest[2]);  // Past a VLAN's tag.
  return type == 0x0800 || type == 0x86DD ? rest : "";
}

std::string_view udp_payload_in(std::string_view ip) {
  constexpr std::size_t kShortestIpHeader = 20;
  constexpr std::size_t kIpv6Header = 40;
  constexpr std::size_t kUdpHeader = 8;
  constexpr char kUdp = 17;
  if (ip.size() < kShortestIpHeader) return {};
  const unsigned first = byte_at(ip.data());
  std::string_view udp;
  if (first >> 4U == 6 && ip[6] == kUdp) udp = after(ip, kIpv6Header);
  const bool is_later_fragment = (big_endian_16(&ip[6]) & 0x1FFFU) != 0;
  if (first >> 4U == 4 && ip[9] == kUdp && !is_later_fragment)
    udp = after(ip, std::size_t{4} * (first & 0xFU));
  if (udp.size() < kUdpHeader) return {};
  return after(udp.substr(0, big_endian_16(&udp[4])), kUdpHeader);  // Frames may have padding or a trailer.
}

}  // namespace

UdpCapture::UdpCapture(std::unique_ptr<ByteStream> bytes, std::string name, bool is_live)
    : bytes_(std::move(bytes)),
      name_(std::move(name)),
      is_live_(is_live),
      file_(fopencookie(this, "r", {supply, nullptr, tell, nullptr})) {
  if (file_ == nullptr) throw std::bad_alloc();
  std::array<char, PCAP_ERRBUF_SIZE> cause{};
  handle_ = pcap_fopen_offline_with_tstamp_precision(file_, PCAP_TSTAMP_PRECISION_NANO, cause.data());
  if (handle_ == nullptr) {
    std::fclose(file_);
    fail(cause.data());
  }
  link_ = pcap_datalink(handle_);
  if (link_header(link_)) return;
  pcap_close(handle_);
  throw InputError(name_ + " is a capture of " + pcap_datalink_val_to_description_or_dlt(link_) +
                   ", and weir reads Ethernet, Linux cooked, loopback and raw IP");
}

UdpCapture::~UdpCapture() { pcap_close(handle_); }

Flow UdpCapture::next(CapturedPacket& packet, Deadline deadline) {
  if (flow_ == Flow::interrupted) return flow_;
  if (is_live_ && bytes_.seen().empty() && std::cmp_equal(ftello(file_), bytes_.offset())) {
    const Flow flow = bytes_.look_further(deadline);
    if (flow == Flow::idle || flow == Flow::interrupted) return flow;
  } else if (is_live_ && deadline <= std::chrono::steady_clock::now() && bytes_.seen().empty()) {
    // What is held may be half a packet. Before a wait for the rest, the caller gets to send its rows on.
    if (bytes_.look_further(kNoWait) == Flow::idle && !std::exchange(has_paused_, true)) return Flow::idle;
  }
  has_paused_ = false;
  pcap_pkthdr* header = nullptr;
  const u_char* frame = nullptr;
  const int status = pcap_next_ex(handle_, &header, &frame);
  if (flow_ == Flow::interrupted) return flow_;
  if (status == PCAP_ERROR_BREAK && !failure_) return Flow::end;
  if (status != 1) fail(pcap_geterr(handle_));

  packet.number = ++packets_;
  const Int128 time = Int128{header->ts.tv_sec} * 1'000'000'000 + header->ts.tv_usec;
  packet.time = time >= 0 && is_event_time(time) ? std::optional(static_cast<Time>(time)) : std::nullopt;
  packet.payload = udp_payload_in(ip_packet_in({reinterpret_cast<const char*>(frame), header->caplen},
                                               link_header(link_).value_or(LinkHeader{})));
  return Flow::data;
}

ssize_t UdpCapture::supply(void* capture, char* into, std::size_t size) noexcept {
  auto& self = *static_cast<UdpCapture*>(capture);
  try {
    const Received received = self.bytes_.read({into, size}, kForever);
    self.flow_ = received.flow;
    return static_cast<ssize_t>(received.size);
  } catch (...) {
    self.failure_ = std::current_exception();  // It must not pass through C.
    return -1;
  }
}

/// With this, `ftello` shows whether the FILE holds bytes that libpcap has yet to take.
int UdpCapture::tell(void* capture, off64_t* position, int whence) noexcept {
  if (whence != SEEK_CUR || *position != 0) return -1;
  *position = static_cast<off64_t>(static_cast<UdpCapture*>(capture)->bytes_.offset());
  return 0;
}

void UdpCapture::fail(const char* cause) const {
  if (failure_) std::rethrow_exception(failure_);
  const std::string place = handle_ == nullptr ? "its header" : "packet " + std::to_string(packets_ + 1);
  if (flow_ != Flow::data) throw InputError(name_ + ": the pcap data is cut short in " + place);
  throw InputError(name_ + ": the pcap data cannot be read from " + place + " on (" + escaped(cause) + ")");
}

}  // namespace weir::detail
