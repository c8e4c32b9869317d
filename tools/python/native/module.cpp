// weir._native, which the package's Python puts in order for its users. Whatever may take long lets go of
// the GIL.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include "batch_query.hpp"
#include "io/arrow/column_decoder.hpp"
#include "io/output/numbers.hpp"
#include "live_stream.hpp"
#include "query/compile.hpp"
#include "run/bound_query.hpp"

namespace nb = nanobind;

namespace weir::python {
namespace {

using Options = std::vector<std::pair<std::string, std::string>>;
using Bytes = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

/// Python ends a daemon thread that asks for the GIL as it exits, by an unwinding that C++ cannot let
/// through.
void take_gil(PyThreadState* thread) noexcept {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    for (;;) ::pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() noexcept : thread_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { take_gil(thread_); }

 private:
  PyThreadState* thread_;
};
using Unlocked = nb::call_guard<WithoutGil>;

/// Without the GIL.
void check_interrupt() {
  take_gil(PyGILState_GetThisThreadState());
  std::optional<nb::python_error> raised;
  if (PyErr_CheckSignals() != 0) raised.emplace();
  PyEval_SaveThread();
  if (raised) throw std::move(*raised);
}

template <class Struct>
constexpr const char* kCapsuleName = std::is_same_v<Struct, ArrowSchema>  ? "arrow_schema"
                                     : std::is_same_v<Struct, ArrowArray> ? "arrow_array"
                                                                          : "arrow_array_stream";

template <class Struct>
Released<Struct> take_from(const nb::capsule& capsule) {
  auto* const held = static_cast<Struct*>(capsule.data(kCapsuleName<Struct>));
  if (held->release == nullptr) throw nb::value_error("this Arrow capsule has been read already");
  return Released<Struct>(*held);
}

template <class Struct>
nb::capsule capsule_of(Released<Struct> lent) {
  Struct* const held = new Released<Struct>(std::move(lent));
  return {held, kCapsuleName<Struct>,
          [](void* ended) noexcept { delete static_cast<Released<Struct>*>(static_cast<Struct*>(ended)); }};
}

/// The buffers are as Arrow lays out `format`. The array keeps them.
void add_buffers(MemoryTable& table, const std::string& name, const std::string& format, std::size_t length,
                 std::size_t nulls, std::vector<std::optional<Bytes>> buffers) {
  const auto kept =
      std::make_shared<std::pair<ArrayData, decltype(buffers)>>(ArrayData{length, nulls}, std::move(buffers));
  for (const auto& buffer : kept->second) kept->first.buffers.push_back(buffer ? buffer->data() : nullptr);
  const ArrowField field{name, {format}};
  table.add(*lend({&field, 1}).children[0], lend({kept, &kept->first}), name);
}

/// For those that weir can read: the name, the type, and a timestamp's zone.
std::vector<std::tuple<std::string, std::string, std::optional<std::string>>> described(
    const std::vector<ArrowField>& fields) {
  decltype(described(fields)) columns;
  for (const auto& [name, form] : fields) {
    if (const auto layout = layout_of(form.format))
      columns.emplace_back(name, name_of(layout->type), zone_of(form.format));
  }
  return columns;
}

/// A timestamp is nanoseconds, and a decimal is text.
nb::object object_of(Type type, const Word& word) {
  if (type == Type::real) return nb::float_(real_of(word));
  if (type == Type::boolean) return nb::bool_(word != 0);
  if (type == Type::integer || type == Type::timestamp) return nb::int_(integer_of(word));
  return nb::cast(value_text(type, word, {}));
}

nb::list values_of(const Results& results, std::size_t column, std::size_t first, std::size_t end) {
  nb::list values;
  const ArrowForm& form = results.fields.at(column).form;
  const Type type = layout_of(form.format).value().type;
  TextBuffer text;
  std::size_t start = 0;
  for (const auto& batch : results.batches) {
    const Released<ArrowArray> array = lend(batch->children[column]);
    ColumnDecoder decoder({&array, &form});
    for (std::size_t i = std::max(first, start); i < std::min(end, start + batch->length); ++i) {
      Word row[2] = {};
      text.clear();
      decoder.decode(i - start, {row, 2, 1, 1}, text);
      values.append(is_null(row, 1) ? nb::none() : object_of(type, row[1]));
    }
    start += batch->length;
  }
  return values;
}

std::size_t length_of(const Results& results) {
  std::size_t rows = 0;
  for (const auto& batch : results.batches) rows += batch->length;
  return rows;
}

/// By name, whether each may be given many times.
std::map<std::string, bool> command_options() {
  std::map<std::string, bool> options;
  for (const cli::OptionGroup& group : cli::run_options()) {
    for (const cli::OptionSpec& spec : group.options) options.emplace(spec.name, spec.repeats);
  }
  return options;
}

cli::Arguments arguments_of(std::vector<std::string> files, const Options& options) {
  static const std::map<std::string, bool> repeats = command_options();
  cli::Arguments arguments;
  arguments.files = std::move(files);
  for (const auto& option : options)
    repeats.at(option.first) ? arguments.repeated.push_back(option) : void(arguments.options.insert(option));
  return arguments;
}

/// For `from_native` in _errors.py. Null for those that nanobind has a better meaning for.
const char* kind_of(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const QueryError&) {
    return "query";
  } catch (const CheckpointError&) {
    return "checkpoint";
  } catch (const InputError&) {
    return "input";
  } catch (const std::invalid_argument&) {
    return "option";
  } catch (const std::bad_alloc&) {
    return nullptr;
  } catch (const std::exception&) {
    return "other";
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    const char* const kind = kind_of(thrown);
    if (kind == nullptr) throw;
    const nb::object raised =
        nb::module_::import_("weir._errors").attr("from_native")(kind, nb::bytes(error.what()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

void bind_tables(nb::module_& module) {
  nb::class_<MemoryTable>(module, "Table")
      .def(nb::new_([](std::string name) { return std::make_shared<MemoryTable>(std::move(name)); }))
      .def_prop_ro("name", &MemoryTable::name)
      .def("add_stream",
           [](MemoryTable& table, const nb::capsule& capsule, const std::optional<std::string>& column) {
             auto stream = take_from<ArrowArrayStream>(capsule);
             const WithoutGil unlocked;
             table.add(std::move(stream), column);
           })
      .def("add_array",
           [](MemoryTable& table, const nb::capsule& schema, const nb::capsule& array,
              const std::optional<std::string>& column) {
             table.add(take_from<ArrowSchema>(schema), take_from<ArrowArray>(array), column);
           })
      .def("add_buffers", add_buffers)
      .def("load_more", &MemoryTable::load_more, Unlocked())
      .def("columns", [](const MemoryTable& table) { return described(table.fields()); });
  module.def("columns_of_schema",
             [](const nb::capsule& schema) { return described(fields_of(take_from<ArrowSchema>(schema))); });

  nb::class_<Results>(module, "Rows")
      .def("__len__", length_of)
      .def("columns", [](const Results& results) { return described(results.fields); })
      .def("values", values_of)
      .def("schema", [](const Results& results) { return capsule_of(lend(results.fields)); })
      .def("stream",
           [](const Results& results) { return capsule_of(lend(results.fields, results.batches)); });
}

void bind_query(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def_ro("rows", &Outcome::results)
      .def_ro("stats", &Outcome::stats)
      .def_ro("notes", &Outcome::notes)
      .def_ro("warnings", &Outcome::warnings)
      .def_ro("errors", &Outcome::errors)
      .def_prop_ro("failure", [](const Outcome& outcome) {
        return outcome.failure ? kind_of(outcome.failure) : "other";
      });
  module.def("options", command_options);
  module.def("load_query", cli::load_query);
  module.def("streams_of", [](const std::string& text) { return outline_query(text).streams; });
  module.def(
      "query",
      [](const std::string& text, std::vector<std::string> files, const Options& options,
         const std::vector<std::shared_ptr<MemoryTable>>& tables, bool sorts_tables) {
        cli::Arguments arguments = arguments_of(std::move(files), options);
        arguments.sorts_tables = sorts_tables;
        return run_batch_query(text, std::move(arguments), tables, check_interrupt);
      },
      Unlocked());
}

void bind_stream(nb::module_& module) {
  nb::class_<LiveStream>(module, "Stream")
      .def("__init__",
           [](LiveStream* stream, const std::string& text, const std::string& schema, const Options& options,
              const std::optional<std::string>& checkpoint) {
             const WithoutGil unlocked;
             new (stream) LiveStream(text, schema, arguments_of({}, options), checkpoint);
           })
      .def("names",
           [](const LiveStream& stream) {
             std::vector<std::string> names;
             for (const Column& column : stream.columns()) names.push_back(column.name);
             return names;
           })
      .def(
          "push", [](LiveStream& stream, MemoryTable& table) { return stream.push(table, check_interrupt); },
          Unlocked())
      .def("advance_to", &LiveStream::advance_to, Unlocked())
      .def(
          "stop",
          [](LiveStream& stream, bool emits) {
            return stream.stop(emits ? Incomplete::emit : Incomplete::discard);
          },
          Unlocked())
      .def("save", &LiveStream::save, Unlocked())
      .def("stats", &LiveStream::stats);
}

}  // namespace
}  // namespace weir::python

NB_MODULE(_native, module) {
  using namespace weir::python;
  nb::set_leak_warnings(false);  // A daemon thread keeps its objects when Python exits.
  nb::register_exception_translator(translate);
  module.attr("version") = WEIR_VERSION;
  bind_tables(module);
  bind_query(module);
  bind_stream(module);
}
