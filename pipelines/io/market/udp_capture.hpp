// The UDP datagrams in pcap or pcapng. Only this calls libpcap.
#pragma once

#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/bytes/lookahead.hpp"
#include "weir/time.hpp"

struct pcap;

namespace weir::detail {

struct CapturedPacket {
  std::uint64_t number = 0;  ///< From 1, as Wireshark counts.
  std::optional<Time> time;
  std::string_view payload;  ///< As much as was captured. Empty unless it is UDP.
};

class UdpCapture {
 public:
  /// Waits for the file's header. Throws InputError, as `next` does.
  UdpCapture(std::unique_ptr<ByteStream> bytes, std::string name, bool is_live);
  UdpCapture(const UdpCapture&) = delete;
  UdpCapture& operator=(const UdpCapture&) = delete;
  ~UdpCapture();

  /// The payload lasts until the next call. Once a packet has begun to come, this waits for the rest of it.
  Flow next(CapturedPacket& packet, Deadline deadline);
  [[nodiscard]] Progress progress() const { return bytes_.progress(); }

 private:
  static ssize_t supply(void* capture, char* into, std::size_t size) noexcept;
  static int tell(void* capture, off64_t* position, int whence) noexcept;
  [[noreturn]] void fail(const char* cause) const;

  Lookahead bytes_;
  std::string name_;
  bool is_live_;
  std::FILE* file_ = nullptr;  // Reads `bytes_`. Closing `handle_` closes it.
  pcap* handle_ = nullptr;
  int link_ = 0;
  std::uint64_t packets_ = 0;
  bool has_paused_ = false;  // Since the last packet.
  Flow flow_ = Flow::data;   // Of the last read.
  std::exception_ptr failure_;
};

}  // namespace weir::detail
