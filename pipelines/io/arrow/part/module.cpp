// The only code that calls Apache Arrow's library.
#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <exception>
#include <stdexcept>
#include <utility>

#include "io/arrow/part.hpp"

namespace weir::detail {
namespace {

using RandomAccess = std::shared_ptr<arrow::io::RandomAccessFile>;

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

/// weir follows the offsets and indices in it, so a damaged file must not get further.
void lend_valid(const arrow::RecordBatch& batch, ArrowSchema* schema, ArrowArray* array) {
  check(batch.ValidateFull());
  check(arrow::ExportRecordBatch(batch, array, schema));
}

class ParquetFile final : public PartFile {
 public:
  explicit ParquetFile(RandomAccess file) : file_(std::move(file)) {
    bytes_.enable_buffered_stream();
    bytes_.set_buffer_size(std::int64_t{1} << 16U);
    bytes_.set_page_checksum_verification(true);
    values_.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Nanoseconds would wrap in silence.
    values_.set_pre_buffer(false);
    open();
  }

  void schema(ArrowSchema* out) override {
    std::shared_ptr<arrow::Schema> schema;
    check(reader_->GetSchema(&schema));
    check(arrow::ExportSchema(*schema, out));
  }

  [[nodiscard]] std::string dialect() const override {
    const int groups = metadata_->num_row_groups();
    return std::to_string(groups) + (groups == 1 ? " row group" : " row groups");
  }

  void select(std::span<const int> fields, std::size_t batch_rows) override {
    for (const int field : fields) {
      const parquet::arrow::SchemaField& selected = reader_->manifest().schema_fields.at(field);
      leaves_.push_back(selected.column_index);
      values_.set_read_dictionary(selected.column_index, arrow::is_string(selected.field->type()->id()) &&
                                                             is_indexed(leaves_.back()));
    }
    values_.set_batch_size(static_cast<std::int64_t>(batch_rows));
    open();
  }

  bool next(ArrowSchema* schema, ArrowArray* array) override {
    std::shared_ptr<arrow::RecordBatch> batch;
    while (!group_ || !(batch = checked(group_->Next()))) {
      if (std::exchange(rows_owed_, 0) != 0)
        throw std::runtime_error("a row group has lost some of its rows");
      if (next_group_ == metadata_->num_row_groups()) return false;
      rows_owed_ = metadata_->RowGroup(next_group_)->num_rows();
      group_ = checked(reader_->GetRecordBatchReader({next_group_++}, leaves_));
    }
    rows_owed_ -= batch->num_rows();
    rows_read_ += batch->num_rows();
    lend_valid(*batch, schema, array);
    return true;
  }

  [[nodiscard]] double share_read() const override {
    return rows_read_ >= metadata_->num_rows()
               ? 1
               : static_cast<double>(rows_read_) / static_cast<double>(metadata_->num_rows());
  }

 private:
  void open() {
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(file_, bytes_, metadata_));
    check(builder.properties(values_)->Build(&reader_));
    metadata_ = reader_->parquet_reader()->metadata();
  }

  /// Whether the column is stored as indices, so that reading it as a dictionary copies no text.
  [[nodiscard]] bool is_indexed(int leaf) const {
    constexpr std::int64_t kMostBytesOfIndex = 3;
    if (metadata_->num_row_groups() == 0) return false;
    const auto chunk = metadata_->RowGroup(0)->ColumnChunk(leaf);
    return chunk->has_dictionary_page() &&
           chunk->total_uncompressed_size() / kMostBytesOfIndex <= chunk->num_values();
  }

  RandomAccess file_;
  parquet::ReaderProperties bytes_;
  parquet::ArrowReaderProperties values_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<int> leaves_;
  std::unique_ptr<arrow::RecordBatchReader> group_;
  int next_group_ = 0;
  std::int64_t rows_owed_ = 0;  // By `group_`.
  std::int64_t rows_read_ = 0;
};

arrow::ipc::IpcReadOptions ipc_options() {
  arrow::ipc::IpcReadOptions options;
  options.use_threads = false;
  return options;
}

class IpcFile final : public PartFile {
 public:
  explicit IpcFile(RandomAccess file)
      : file_(std::move(file)),
        reader_(checked(arrow::ipc::RecordBatchFileReader::Open(file_, ipc_options()))) {}

  void schema(ArrowSchema* out) override { check(arrow::ExportSchema(*reader_->schema(), out)); }
  [[nodiscard]] std::string dialect() const override { return "IPC file"; }

  void select(std::span<const int> fields, std::size_t /*batch_rows*/) override {
    arrow::ipc::IpcReadOptions options = ipc_options();
    options.included_fields.assign(fields.begin(), fields.end());
    wants_none_ = fields.empty();
    if (wants_none_ && reader_->schema()->num_fields() > 0) options.included_fields = {0};  // None means all.
    reader_ = checked(arrow::ipc::RecordBatchFileReader::Open(file_, options));
  }

  bool next(ArrowSchema* schema, ArrowArray* array) override {
    if (next_ == reader_->num_record_batches()) return false;
    const std::shared_ptr<arrow::RecordBatch> batch = checked(reader_->ReadRecordBatch(next_++));
    lend_valid(wants_none_ ? *checked(batch->SelectColumns({})) : *batch, schema, array);
    return true;
  }

  [[nodiscard]] double share_read() const override {
    return next_ == 0 ? 0 : static_cast<double>(next_) / reader_->num_record_batches();
  }

 private:
  RandomAccess file_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader_;
  bool wants_none_ = false;
  int next_ = 0;
};

class IpcStream final : public PartStream {
 public:
  [[nodiscard]] std::size_t wanted() const override {
    return static_cast<std::size_t>(decoder_.next_required_size());
  }
  void take(std::string bytes) override {
    check(decoder_.Consume(arrow::Buffer::FromString(std::move(bytes))));
  }

  bool schema(ArrowSchema* out) override {
    if (decoded_->schema()) check(arrow::ExportSchema(*decoded_->schema(), out));
    return decoded_->schema() != nullptr;
  }

  bool next(ArrowArray* array) override {
    if (decoded_->num_record_batches() == 0) return false;
    lend_valid(*decoded_->PopRecordBatch(), nullptr, array);
    return true;
  }

 private:
  std::shared_ptr<arrow::ipc::CollectListener> decoded_ = std::make_shared<arrow::ipc::CollectListener>();
  arrow::ipc::StreamDecoder decoder_{decoded_, ipc_options()};
};

class SinkStream final : public arrow::io::OutputStream {
 public:
  explicit SinkStream(ArrowPart::Sink sink) : sink_(std::move(sink)) {}

  /// Throws what the sink threw, or else what Arrow says.
  void check(const arrow::Status& status) const {
    if (failure_) std::rethrow_exception(failure_);
    detail::check(status);
  }

  using OutputStream::Write;
  arrow::Status Write(const void* bytes, std::int64_t size) override {
    try {
      if (sink_) sink_({static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    } catch (...) {
      failure_ = std::current_exception();
      return arrow::Status::IOError("the sink failed");
    }
    written_ += size;
    return arrow::Status::OK();
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return written_; }
  [[nodiscard]] bool closed() const override { return !sink_; }
  arrow::Status Close() override {
    sink_ = nullptr;
    return arrow::Status::OK();
  }

 private:
  ArrowPart::Sink sink_;
  std::exception_ptr failure_;
  std::int64_t written_ = 0;
};

class Writer final : public PartWriter {
 public:
  Writer(bool is_parquet, ArrowSchema* schema, ArrowPart::Sink sink)
      : schema_(checked(arrow::ImportSchema(schema))), sink_(std::make_shared<SinkStream>(std::move(sink))) {
    sink_->check(is_parquet ? open_parquet() : arrow::ipc::MakeStreamWriter(sink_, schema_).Value(&stream_));
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  /// Arrow would end the file, which by now may be another writer's.
  ~Writer() override { static_cast<void>(sink_->Close()); }

  void write(ArrowArray* array) override {
    const std::shared_ptr<arrow::RecordBatch> batch = checked(arrow::ImportRecordBatch(array, schema_));
    sink_->check(parquet_ ? parquet_->WriteRecordBatch(*batch) : stream_->WriteRecordBatch(*batch));
  }
  void close() override { sink_->check(parquet_ ? parquet_->Close() : stream_->Close()); }

 private:
  arrow::Status open_parquet() {
    constexpr std::int64_t kGroupRows = std::int64_t{1} << 18U;
    parquet::WriterProperties::Builder pages;
    pages.compression(parquet::Compression::SNAPPY)->enable_page_checksum()->max_row_group_length(kGroupRows);
    return parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), sink_, pages.build(),
                                            parquet::ArrowWriterProperties::Builder().store_schema()->build())
        .Value(&parquet_);
  }

  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<SinkStream> sink_;
  std::unique_ptr<parquet::arrow::FileWriter> parquet_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> stream_;
};

std::unique_ptr<PartFile> open_file(bool is_parquet, RandomAccess file) {
  if (is_parquet) return std::make_unique<ParquetFile>(std::move(file));
  return std::make_unique<IpcFile>(std::move(file));
}

class Part final : public ArrowPart {
 public:
  [[nodiscard]] std::unique_ptr<PartFile> open_path(bool is_parquet, const std::string& path) const override {
    return open_file(is_parquet, checked(arrow::io::ReadableFile::Open(path)));
  }
  [[nodiscard]] std::unique_ptr<PartFile> open_bytes(bool is_parquet, std::string_view bytes) const override {
    return open_file(is_parquet,
                     std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes)));
  }
  [[nodiscard]] std::unique_ptr<PartStream> open_stream() const override {
    return std::make_unique<IpcStream>();
  }
  [[nodiscard]] std::unique_ptr<PartWriter> create(bool is_parquet, ArrowSchema* schema,
                                                   Sink sink) const override {
    return std::make_unique<Writer>(is_parquet, schema, std::move(sink));
  }
};

}  // namespace
}  // namespace weir::detail

const weir::detail::ArrowPart* weir_arrow_part() {
  static const weir::detail::Part part;
  return &part;
}
