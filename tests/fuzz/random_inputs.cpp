// PROGRAM [SEED [COUNT]]
//
// Gives a fuzz target short random inputs. With no sanitizer and no guidance, it gets through a thousand
// times as many.
#include <array>
#include <cstdint>
#include <random>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  std::mt19937 random(argc > 1 ? std::stoul(argv[1]) : 0);
  for (auto left = argc > 2 ? std::stoul(argv[2]) : 30'000; left != 0; --left) {
    std::array<std::uint8_t, 24> input{};
    for (std::uint8_t& byte : input) byte = static_cast<std::uint8_t>(random());
    LLVMFuzzerTestOneInput(input.data(), random() % input.size());
  }
}
