#include "io/arrow/files.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "io/arrow/arrow_reader.hpp"
#include "io/arrow/part.hpp"
#include "io/bytes/encoding.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 20U;

/// Runs a step of Arrow's, and says where it failed. `rows` came before.
template <class Step>
auto naming_failure(const std::string& name, std::uint64_t rows, Step step) {
  try {
    return step();
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(name + " is cut short or damaged" +
                     (rows > 0 ? " after row " + std::to_string(rows) : "") + ": " +
                     escaped(cause.substr(0, cause.find('\n'))));
  }
}

/// A file has its index at its end, so one that cannot seek is held in memory.
class FileBatches final : public ArrowBatches {
 public:
  FileBatches(const ArrowPart& part, OpenedBinary input, std::size_t count, const SourceOptions& options)
      : part_(part),
        name_(input.stored.name),
        path_(input.content.traits.empty() ? input.stored.path : ""),
        is_parquet_(input.content.format == InputFormat::parquet),
        batch_rows_(std::max(kRowsOfAllFiles / count, kLeastRows)),
        reads_ahead_(options.parse_threads != 0U && count <= kMostReadAhead) {
    if (path_.empty()) hold(*input.content.bytes);
    progress_.total = input.content.bytes->progress().total;
    naming_failure(name_, 0, [this] {
      const std::unique_ptr<PartFile> file = open();
      Released<ArrowSchema> schema;
      file->schema(&schema);
      fields_ = fields_of(schema);
      dialect_ = file->dialect();
    });
  }

  [[nodiscard]] const std::string& dialect() const noexcept { return dialect_; }
  [[nodiscard]] const std::vector<ArrowField>& fields() const override { return fields_; }
  [[nodiscard]] Progress progress() const override { return progress_; }

  bool start_again(std::span<const int> fields) override {
    coming_ = {};
    file_.reset();
    selected_.assign(fields.begin(), fields.end());
    rows_ = 0;
    has_ended_ = false;
    return true;
  }

  Flow next(ArrowBatch& batch, Deadline /*deadline*/) override {
    if (has_ended_) return Flow::end;
    std::optional<ArrowBatch> read = coming_.valid() ? coming_.get() : read_batch();
    has_ended_ = !read;
    progress_.bytes = static_cast<std::uint64_t>(static_cast<double>(progress_.total) * file_->share_read());
    if (has_ended_) {
      file_.reset();
      return Flow::end;
    }
    batch = std::move(*read);
    rows_ += batch.rows;
    if (reads_ahead_) coming_ = std::async(std::launch::async, [this] { return read_batch(); });
    return Flow::data;
  }

 private:
  static constexpr std::size_t kRowsOfAllFiles = std::size_t{1} << 16U;
  static constexpr std::size_t kLeastRows = 2048;
  static constexpr std::size_t kMostReadAhead = 4;

  void hold(ByteStream& bytes) {
    for (Received received{Flow::data}; received.flow == Flow::data;) {
      const std::size_t size = held_.size();
      held_.resize(size + kPieceBytes / 16);
      received = bytes.read(std::span(held_).subspan(size), kForever);
      held_.resize(size + received.size);
    }
  }

  [[nodiscard]] std::unique_ptr<PartFile> open() const {
    return path_.empty() ? part_.open_bytes(is_parquet_, held_) : part_.open_path(is_parquet_, path_);
  }

  std::optional<ArrowBatch> read_batch() {
    return naming_failure(name_, rows_, [this]() -> std::optional<ArrowBatch> {
      if (!file_) open_selected();
      Released<ArrowSchema> schema;
      Released<ArrowArray> array;
      if (!file_->next(&schema, &array)) return std::nullopt;
      std::vector<ArrowField> fields = fields_of(schema);
      const auto is_same = [this](const ArrowField& field, int place) {
        const std::optional<ArrowLayout> layout = layout_of(field.form.format);
        return field.name == fields_[place].name && layout &&
               layout->type == layout_of(fields_[place].form.format).value().type;
      };
      if (!std::ranges::equal(fields, selected_, is_same)) refuse_change();
      return batch_of(std::move(array), std::move(fields), selected_, fields_.size());
    });
  }

  void open_selected() {
    std::unique_ptr<PartFile> file = open();
    Released<ArrowSchema> schema;
    file->schema(&schema);
    if (std::cmp_not_equal(schema.n_children, fields_.size())) refuse_change();
    file->select(selected_, batch_rows_);
    file_ = std::move(file);
  }

  [[noreturn]] void refuse_change() const {
    throw InputError(name_ + " was replaced while it was being read");
  }

  const ArrowPart& part_;
  std::string name_;
  std::string path_;
  std::string held_;
  bool is_parquet_;
  std::size_t batch_rows_;
  bool reads_ahead_;
  std::vector<ArrowField> fields_;
  std::string dialect_;

  std::vector<int> selected_;
  std::unique_ptr<PartFile> file_;  // Open only from its first batch to its last.
  std::uint64_t rows_ = 0;
  bool has_ended_ = false;
  Progress progress_;
  std::future<std::optional<ArrowBatch>> coming_;  // Last, since its thread uses the rest.
};

class StreamBatches final : public ArrowBatches {
 public:
  StreamBatches(const ArrowPart& part, OpenedBinary input)
      : name_(std::move(input.stored.name)),
        bytes_(std::move(input.content.bytes)),
        stream_(part.open_stream()) {
    naming_failure(name_, 0, [this] {
      Released<ArrowSchema> schema;
      while (!stream_->schema(&schema)) {
        if (take_bytes(kForever) != Flow::data) throw InputError(name_ + " ended before its Arrow schema");
      }
      fields_ = fields_of(schema);
    });
  }

  [[nodiscard]] const std::vector<ArrowField>& fields() const override { return fields_; }
  [[nodiscard]] Progress progress() const override { return bytes_->progress(); }

  Flow next(ArrowBatch& batch, Deadline deadline) override {
    return naming_failure(name_, rows_, [&] {
      Released<ArrowArray> array;
      while (!stream_->next(&array)) {
        if (const Flow flow = take_bytes(deadline); flow != Flow::data) return flow;
      }
      batch = batch_of(std::move(array), fields_);
      rows_ += batch.rows;
      return Flow::data;
    });
  }

 private:
  Flow take_bytes(Deadline deadline) {
    const std::size_t wanted = stream_->wanted();
    piece_.resize(std::max(piece_.size(), std::clamp<std::size_t>(wanted, 1, kPieceBytes)));
    const Received received =
        bytes_->read(std::span(piece_).first(std::clamp<std::size_t>(wanted, 1, kPieceBytes)), deadline);
    if (received.flow == Flow::end && wanted > 0) throw std::runtime_error("the stream has no end mark");
    if (received.flow != Flow::data) return received.flow;
    if (wanted == 0) throw std::runtime_error("there is more after the stream's end mark");
    stream_->take(piece_.substr(0, received.size));
    return Flow::data;
  }

  std::string name_;
  std::unique_ptr<Lookahead> bytes_;
  std::unique_ptr<PartStream> stream_;
  std::vector<ArrowField> fields_;
  std::string piece_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<TypedReader> read_arrow_file(OpenedBinary input, std::size_t count,
                                             const SourceOptions& options) {
  const std::string name = input.stored.name;
  SourceInfo info;
  info.format = input.content.format;
  info.can_reopen = !input.stored.live;
  for (const std::string& trait : input.content.traits) info.dialect += trait + ", ";
  const ArrowPart& part = arrow_part(name + " is " + std::string(name_of(info.format)) + ", and so");

  std::unique_ptr<ArrowBatches> batches;
  if (info.format == InputFormat::parquet || input.content.bytes->starts_with("ARROW1")) {
    auto file = std::make_unique<FileBatches>(part, std::move(input), count, options);
    info.dialect += file->dialect();
    batches = std::move(file);
  } else {
    info.live = input.stored.live;
    info.dialect += "IPC stream";
    batches = std::make_unique<StreamBatches>(part, std::move(input));
  }
  return read_arrow(std::move(batches), name, std::move(info), options);
}

}  // namespace weir::detail
