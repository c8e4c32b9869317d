#include "io/arrow/part.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "io/bytes/errors.hpp"

namespace weir::detail {
namespace {

/// Of the program, or of the Python module, that this code is in.
std::filesystem::path own_folder() {
  Dl_info ignored{};
  link_map* loaded = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&own_folder), &ignored, reinterpret_cast<void**>(&loaded),
            RTLD_DL_LINKMAP);
  const bool is_program = loaded == nullptr || *loaded->l_name == '\0';
  std::error_code error;
  return std::filesystem::canonical(is_program ? "/proc/self/exe" : loaded->l_name, error).parent_path();
}

struct Loaded {
  const ArrowPart* part = nullptr;
  std::string failure{};
};

Loaded load() {
  const std::filesystem::path folder = own_folder();
  for (const char* place : {".", WEIR_ARROW_FROM_PROGRAM}) {
    const std::filesystem::path path = folder / place / "weir-arrow.so";
    if (std::error_code ignored; !std::filesystem::exists(path, ignored)) continue;
    void* const module = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    void* const entry = module != nullptr ? ::dlsym(module, "weir_arrow_part") : nullptr;
    if (entry != nullptr) return {reinterpret_cast<decltype(&weir_arrow_part)>(entry)()};
    return {nullptr, "which cannot be loaded: " + std::string(::dlerror())};  // NOLINT(concurrency-mt-unsafe)
  }
  return {nullptr, "which this weir was built without"};
}

}  // namespace

const ArrowPart& arrow_part(const std::string& need) {
  static const Loaded loaded = load();
  if (loaded.part != nullptr) return *loaded.part;
  throw InputError(need + " needs weir's Arrow part, " + loaded.failure +
                   "\n  to add it, run tools/add-arrow in weir's source folder");
}

}  // namespace weir::detail
