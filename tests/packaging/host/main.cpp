// Prints the bars, and whose allocators are in the process. Given a number of workers, it instead
// prints the resident pages before, during and after a large engine.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "job.hpp"

namespace {

void print_resident_pages() {
  long pages = 0;
  std::FILE* file = std::fopen("/proc/self/statm", "r");
  if (file == nullptr || std::fscanf(file, "%*d %ld", &pages) != 1) std::abort();
  std::fclose(file);
  std::printf("%ld\n", pages);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) {
    print_resident_pages();
    hold_keys(600'000, std::atoi(argv[1]), print_resident_pages);
    print_resident_pages();
    return 0;
  }
  print_bars();
  for (const char* symbol : {"malloc", "_Znwm"}) {
    Dl_info found{};
    dladdr(dlsym(RTLD_DEFAULT, symbol), &found);
    std::printf("%s %s\n", symbol, std::strrchr(found.dli_fname, '/') + 1);
  }
  std::puts(dlopen("libmimalloc.so.2", RTLD_NOW | RTLD_NOLOAD) != nullptr ? "with mimalloc" : "no mimalloc");
}
