// What CSV and JSON each supply to the one reader that serves both.
#pragma once

#include <memory>
#include <string_view>

#include "io/infer/survey.hpp"
#include "io/table/cell_converter.hpp"
#include "io/table/chunk.hpp"

namespace weir::detail {

/// Finds where records end, without parsing them.
class RecordCutter {
 public:
  virtual ~RecordCutter() = default;

  /// The size of the whole records that `text` starts with. The next call gets the rest of `text`
  /// and what has come since, so a cutter may remember how far it has looked.
  virtual std::size_t cut(std::string_view text) = 0;

  // These three take what the last `cut` left.

  /// Whether an open quote has swallowed what looks like a record of its own.
  [[nodiscard]] virtual bool holds_up_records(std::string_view /*text*/) const { return false; }
  /// As `cut`, but an open quote is taken for a stray, which spoils just its own line.
  virtual std::size_t give_up(std::string_view /*text*/) { return 0; }

  /// Whether it is a record to which only a line end could be added.
  [[nodiscard]] virtual bool is_whole(std::string_view /*text*/) const { return false; }

  /// Why the input may not end after the last cut, or nothing.
  [[nodiscard]] virtual std::string_view unfinished() const { return {}; }
};

class ChunkParser {
 public:
  virtual ~ChunkParser() = default;

  /// Fills in the rows, the rejected records and the line count.
  virtual void parse(Chunk& chunk) = 0;
};

class TextFormat {
 public:
  virtual ~TextFormat() = default;

  [[nodiscard]] virtual std::unique_ptr<RecordCutter> make_cutter() const = 0;
  /// The format and `conversion` outlive the parser.
  [[nodiscard]] virtual std::unique_ptr<ChunkParser> make_parser(const InputConversion& conversion) const = 0;
  [[nodiscard]] virtual Survey make_survey(const SourceOptions& options) const = 0;
  virtual void sample(const Chunk& chunk, Survey& survey) const = 0;
};

}  // namespace weir::detail
