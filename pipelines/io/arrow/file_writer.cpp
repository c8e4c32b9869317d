#include "io/arrow/file_writer.hpp"

#include <utility>

#include "io/arrow/part.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kBatchRows = std::size_t{1} << 16U;

/// Many readers of files do not know views yet.
ResultForms without_views(ResultForms forms) {
  for (std::shared_ptr<const ArrowForm>& form : forms.copied) {
    if (form && form->format == "vu") form = std::make_shared<ArrowForm>(ArrowForm{"u", form->index_format});
  }
  return forms;
}

class ArrowWriter final : public RowWriter {
 public:
  ArrowWriter(const ArrowPart& part, OutputFile& file, std::span<const OutputColumn> columns,
              const OutputStyle& style, const ResultForms& forms)
      : part_(part),
        file_(file),
        is_parquet_(style.format == OutputFormat::parquet),
        builder_(columns, style, forms, kBatchRows, [this](std::shared_ptr<const ArrayData> batch) {
          Released<ArrowArray> lent = lend(std::move(batch));
          writer_->write(&lent);
        }) {}

  void write(const OutputRow& row) override {
    if (!writer_) open();
    builder_.write(row);
  }
  /// Nobody can read Parquet before its end, and its bytes should not depend on when input came.
  void flush() override {
    if (!is_parquet_) builder_.flush();
  }
  void finish() override {
    builder_.finish();
    if (!writer_) open();
    writer_->close();
  }

 private:
  /// The file stays empty until there is something to put in it.
  void open() {
    Released<ArrowSchema> schema = lend(builder_.fields());
    writer_ = part_.create(is_parquet_, &schema, [this](std::string_view bytes) { file_.write(bytes); });
  }

  const ArrowPart& part_;
  OutputFile& file_;
  bool is_parquet_;
  BatchBuilder builder_;
  std::unique_ptr<PartWriter> writer_;
};

}  // namespace

std::unique_ptr<RowWriter> make_arrow_writer(OutputFile& file, std::span<const OutputColumn> columns,
                                             const OutputStyle& style, ResultForms forms) {
  return std::make_unique<ArrowWriter>(arrow_part("this format of output"), file, columns, style,
                                       without_views(std::move(forms)));
}

}  // namespace weir::detail
