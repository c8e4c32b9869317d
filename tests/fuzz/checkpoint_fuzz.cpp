// A checkpoint whose checksums are right, but whose state is not, either resumes or is refused.
//
// The input chooses a golden checkpoint and a number of workers. Each 8 bytes after that change its body: 3
// say where, 1 how, and 4 with what.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "support/checkpoint_cases.hpp"
#include "weir/checkpoint/envelope.hpp"

namespace {

using weir::detail::Maker;
using weir::test::CheckpointCase;

std::string golden_body(const CheckpointCase& one) {
  std::ostringstream file;
  file << std::ifstream(std::string(WEIR_CHECKPOINT_FOLDER "/") + one.name + "-v1.ckpt").rdbuf();
  return std::string(checkpoint_body(Maker::stream, file.str()));
}

void change(std::string& body, std::uint64_t edit) {
  // Each stage starts with a text, so only the last one's words are at whole offsets from the end.
  const std::size_t skew = (edit >> 28U & 1U) * (edit >> 29U & 7U);
  const std::size_t at = body.size() - 8 - (edit & 0xFFFFFFU) % (body.size() / 8 - 1) * 8 - skew;
  const auto value = static_cast<std::uint64_t>(static_cast<std::int32_t>(edit >> 32U));
  std::uint64_t word = 0;
  std::memcpy(&word, &body[at], sizeof(word));
  switch (edit >> 24U & 7U) {
    case 0: word = value; break;
    case 1: word = value << 32U; break;
    case 2: word = value % 4; break;
    case 3: word += 1; break;
    case 4: word -= 1; break;
    case 5: word ^= std::uint64_t{1} << (value % 64); break;
    case 6: word = (std::uint64_t{1} << 63U) - value % 3; break;
    default: std::memcpy(&word, &body[(at + value % 64 * 8) % (body.size() - 8)], sizeof(word));
  }
  std::memcpy(&body[at], &word, sizeof(word));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const CheckpointCase& one = weir::test::kCheckpointCases[data[0] % weir::test::kCheckpointCases.size()];
  std::string body = golden_body(one);
  for (std::size_t at = 2; at + 8 <= size; at += 8) {
    std::uint64_t edit = 0;
    std::memcpy(&edit, data + at, sizeof(edit));
    change(body, edit);
  }
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("checkpoint", 0));
  std::ofstream(path) << checkpoint_header(Maker::stream, body) << body;
  try {
    static_cast<void>(
        weir::Stream::resume(path, one.query, weir::test::kCaseSchema, options_for(one, data[1] % 2 * 2)));
  } catch (const weir::CheckpointError&) {
    if (size < 10) std::abort();
  }
  return 0;
}
