// All that one keyed format adds to the reader of them all: where its records are, and their keys and values.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/infer/text_format.hpp"
#include "io/table/json_walker.hpp"

namespace weir::detail {

/// The column for what a line has before its message.
inline constexpr std::string_view kPrefixColumn = "_prefix";

class LineCutter : public RecordCutter {
 public:
  std::size_t cut(std::string_view text) override;

 private:
  std::size_t resume_ = 0;
};

/// Whether a line, without its spaces, is a comment between the records of a log.
constexpr bool is_log_comment(std::string_view line) noexcept {
  return line.starts_with('#') || line.starts_with("//");
}

enum class Comments : std::uint8_t { skipped, kept };

/// Adds the lines of `text` that are not blank to `records`, and returns the number of line feeds.
std::uint64_t split_lines(std::string_view text, Comments comments, std::vector<Extent>& records);

/// As it stands, a record is a line.
class KeyedSyntax {
 public:
  virtual ~KeyedSyntax() = default;

  [[nodiscard]] virtual std::unique_ptr<RecordCutter> make_cutter() const {
    return std::make_unique<LineCutter>();
  }
  /// Adds the chunk's records to `records`, and returns the number of line feeds.
  virtual std::uint64_t split(const Chunk& chunk, std::vector<Extent>& records) const {
    return split_lines(chunk.text(), Comments::skipped, records);
  }
  /// Empty if records may have any keys.
  [[nodiscard]] virtual std::vector<std::string> fixed_keys() const { return {}; }

  /// Finds the members of `record`, which is followed by kPadding bytes, or else the objection.
  virtual bool walk(std::string_view record) = 0;
  [[nodiscard]] virtual std::span<const JsonMember> members() const { return members_; }
  [[nodiscard]] virtual std::string objection() const { return objection_; }
  /// If `walk` is just this walker's, so that records can be matched against its shapes.
  [[nodiscard]] virtual JsonWalker* shaper() { return nullptr; }

 protected:
  static Cell cell_of(std::string_view text, Quoting quoting = Quoting::none) noexcept {
    return {text.data(), static_cast<std::uint32_t>(text.size()), quoting};
  }

  void add(std::string_view key, Cell value) { members_.push_back({cell_of(key), value}); }
  /// Adds kPrefixColumn, unless `text` has only the marks that set a message off.
  void add_prefix(std::string_view text);
  /// Adds the members of an object, under the member at `parent`.
  void add_all(std::span<const JsonMember> members, std::uint32_t parent);
  bool refuse(std::string objection) {
    objection_ = std::move(objection);
    return false;
  }

  std::vector<JsonMember> members_;

 private:
  std::string objection_;
};

}  // namespace weir::detail
