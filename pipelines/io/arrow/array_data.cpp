#include "io/arrow/array_data.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <new>
#include <string>

#include "weir/base/bytes.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;

/// What a lent array or schema points to. A borrower may move any child away and release it later.
template <class Struct, class Kept>
struct Loan {
  Kept kept;
  std::vector<Released<Struct>> children{};
  std::vector<Struct*> pointers{};
  Released<Struct> dictionary{};

  static Released<Struct> begin(std::unique_ptr<Loan> loan, Struct lent) {
    for (Struct& child : loan->children) loan->pointers.push_back(&child);
    lent.n_children = std::ssize(loan->children);
    lent.children = loan->pointers.data();
    lent.dictionary = loan->dictionary.release != nullptr ? &loan->dictionary : nullptr;
    lent.private_data = loan.release();
    lent.release = [](Struct* ended) {
      delete static_cast<Loan*>(ended->private_data);
      ended->release = nullptr;
    };
    return Released<Struct>(lent);
  }
};

using SchemaLoan = Loan<ArrowSchema, std::pair<std::string, std::string>>;

Released<ArrowSchema> lend_schema(SchemaLoan parts, std::int64_t flags) {
  auto loan = std::make_unique<SchemaLoan>(std::move(parts));
  ArrowSchema schema{};
  schema.format = loan->kept.first.c_str();
  schema.name = loan->kept.second.c_str();
  schema.flags = flags;
  return SchemaLoan::begin(std::move(loan), schema);
}

Released<ArrowSchema> lend_field(const ArrowField& field) {
  const ArrowForm& form = field.form;
  if (!form.is_dictionary()) return lend_schema({{form.format, field.name}}, kArrowNullable);
  return lend_schema({.kept = {form.index_format, field.name},
                      .dictionary = lend_schema({{form.format, ""}}, kArrowNullable)},
                     kArrowNullable | (form.is_ordered ? kArrowOrdered : 0));
}

struct StreamLoan {
  std::vector<ArrowField> fields;
  std::vector<std::shared_ptr<const ArrayData>> batches;
  std::size_t next = 0;

  /// No exception may reach the borrower, and only memory can fail.
  template <class Struct>
  static int give(ArrowArrayStream* stream, Struct* out, auto make) noexcept {
    try {
      Released<Struct> made = make(*static_cast<StreamLoan*>(stream->private_data));
      *out = std::exchange(static_cast<Struct&>(made), {});
      return 0;
    } catch (const std::bad_alloc&) {
      return ENOMEM;
    }
  }
};

}  // namespace

void ArrowBuffer::grow(std::size_t bytes) {
  // Faulting in small pages would cost more than making the rows does.
  const std::size_t alignment = bytes >= kHugePage / 2 ? kHugePage : kCacheLine;
  const std::size_t room = round_up(bytes, alignment);
  std::unique_ptr<char, Free> larger(static_cast<char*>(std::aligned_alloc(alignment, room)));
  if (!larger) throw std::bad_alloc();
  if (alignment == kHugePage) ::madvise(larger.get(), room, MADV_HUGEPAGE);
  // Even huge ones are a fifth of a light query's time. If this fails, the writer faults them in.
  if (const std::size_t ahead = round_up(size_ + 1, kHugePage); room > ahead)
    faulting_ =
        std::async(std::launch::async, ::madvise, larger.get() + ahead, room - ahead, MADV_POPULATE_WRITE);
  if (size_ > 0) std::memcpy(larger.get(), bytes_.get(), size_);
  bytes_ = std::move(larger);
  room_ = room;
}

Released<ArrowArray> lend(std::shared_ptr<const ArrayData> array) {
  using ArrayLoan = Loan<ArrowArray, std::pair<std::shared_ptr<const ArrayData>, std::vector<const void*>>>;
  const ArrayData& data = *array;
  auto loan = std::make_unique<ArrayLoan>(ArrayLoan{{std::move(array), data.buffers}});
  for (const auto& child : data.children) loan->children.push_back(lend(child));
  if (data.dictionary) loan->dictionary = lend(data.dictionary);
  ArrowArray lent{};
  lent.length = static_cast<std::int64_t>(data.length);
  lent.null_count = static_cast<std::int64_t>(data.null_count);
  lent.n_buffers = std::ssize(data.buffers);
  lent.buffers = loan->kept.second.data();
  return ArrayLoan::begin(std::move(loan), lent);
}

Released<ArrowSchema> lend(std::span<const ArrowField> fields) {
  SchemaLoan whole{{"+s", ""}};
  for (const ArrowField& field : fields) whole.children.push_back(lend_field(field));
  return lend_schema(std::move(whole), 0);
}

Released<ArrowArrayStream> lend(std::vector<ArrowField> fields,
                                std::vector<std::shared_ptr<const ArrayData>> batches) {
  Released<ArrowArrayStream> stream;
  stream.private_data = new StreamLoan{std::move(fields), std::move(batches)};
  stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    return StreamLoan::give(self, out, [](const StreamLoan& loan) { return lend(loan.fields); });
  };
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    return StreamLoan::give(self, out, [](StreamLoan& loan) {
      return loan.next < loan.batches.size() ? lend(loan.batches[loan.next++]) : Released<ArrowArray>{};
    });
  };
  stream.get_last_error = [](ArrowArrayStream* /*self*/) { return "out of memory"; };
  stream.release = [](ArrowArrayStream* self) {
    delete static_cast<StreamLoan*>(self->private_data);
    self->release = nullptr;
  };
  return stream;
}

}  // namespace weir::detail
