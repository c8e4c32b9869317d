// The main job as a host would write it, and where the host's allocator comes from.
#include <dlfcn.h>

#include <iostream>
#include <weir/weir.hpp>

using namespace std::chrono_literals;

struct Trade {
  std::int64_t ts;
  std::uint32_t sym;
  double px;
  std::int64_t qty;
};

int main() {
  weir::Engine<Trade> engine = weir::pipeline<Trade>()
                                   .key_by(&Trade::sym)
                                   .time_by(&Trade::ts)
                                   .window(weir::tumble(1s))
                                   .aggregate(weir::max(&Trade::px), weir::sum(&Trade::qty))
                                   .sink([](const auto& row) {
                                     const auto [high, volume] = row.values;
                                     std::cout << row.key << ' ' << high << ' ' << volume << '\n';
                                   })
                                   .start({.workers = 2});
  for (std::uint32_t i = 0; i < 8; ++i) engine.push({std::int64_t{i} * 250'000'000, i % 2, 100.0 + i, 10});
  engine.stop();

  for (const char* symbol : {"malloc", "_Znwm"}) {
    Dl_info found{};
    dladdr(dlsym(RTLD_DEFAULT, symbol), &found);
    const std::string_view library = found.dli_fname;
    std::cout << symbol << ' ' << library.substr(library.rfind('/') + 1) << '\n';
  }
}
