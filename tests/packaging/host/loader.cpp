// Loads a plug-in, uses it and unloads it, twice, each time on a thread that then exits.
#include <dlfcn.h>
#include <pthread.h>

#include <cstdio>

namespace {

void* use_plugin(void* argument) {
  const char* path = static_cast<char*>(argument);
  void* plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) return nullptr;
  reinterpret_cast<void (*)()>(dlsym(plugin, "print_bars"))();
  dlclose(plugin);
  std::puts(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr ? "unloaded" : "still loaded");
  return nullptr;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  for (int round = 0; round < 2; ++round) {
    pthread_t thread{};
    pthread_create(&thread, nullptr, use_plugin, argv[1]);
    pthread_join(thread, nullptr);
  }
}
