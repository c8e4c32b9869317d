// The files that a command line names for writing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string_view>

#include "arguments.hpp"
#include "io/output/output_file.hpp"
#include "paths.hpp"

namespace weir::cli {

std::unique_ptr<OutputFile> standard_output();

/// Opens every file before it empties any, so that a path which cannot be written costs no other file its
/// content, and ends the command before its work and not after.
class Outputs {
 public:
  /// `capture` is as for `refuse_overwrites`. It opens only the files of `options`, and any others must exist
  /// by now. Throws WriteError and OptionError.
  explicit Outputs(const Arguments& arguments, std::string_view capture = {},
                   std::span<const std::string_view> options = kOptionsThatWrite);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// Empties the option's file and hands it over. Null if the option was not given. Throws WriteError.
  std::unique_ptr<OutputFile> take(std::string_view option);

  /// Before `take`: that is to leave the first `bytes` of a file, and what is written follows them.
  void keep_start(std::string_view option, std::uint64_t bytes) { claims_.at(option).kept = bytes; }

  /// The command has started well. Until this is called, the files that were created here go with this
  /// object.
  void keep() noexcept;

 private:
  struct Claim {
    Claim() = default;
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    void open(const std::string& path);

    std::unique_ptr<OutputFile> file;
    int descriptor = -1;  ///< Of `file`, which owns it; -1 for standard output.
    std::filesystem::path created;
    std::uint64_t kept = 0;
  };

  std::map<std::string_view, Claim> claims_;
};

}  // namespace weir::cli
