#include "state/known_file.hpp"

#include <filesystem>

namespace weir::cli {

void KnownFile::save(Saver& saver) const {
  saver.put_text(name);
  saver.put_text(path);
  saver.put(mark.inode, mark.modified, mark.length, mark.ends, mark.sample.has_value(),
            mark.sample.value_or(0));
}

void KnownFile::load(Loader& saved) {
  name = saved.text();
  path = saved.text();
  saved.read(mark.inode, mark.modified, mark.length, mark.ends);
  const bool has_sample = saved.get<bool>();
  mark.sample = saved.get<std::uint32_t>();
  if (!has_sample) mark.sample.reset();
}

std::string resolved_path(const std::string& name) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(name, error);
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute : resolved;
}

}  // namespace weir::cli
