#include <kinplace/kernels/errors.hpp>

#include "bindings.hpp"
#include "stored_form.hpp"

namespace kinplace::python {
namespace {

template <class... Details>
void set_error(const char* type_name, const std::exception& error, Details... details) {
  const nb::object type = nb::module_::import_("kinplace._errors").attr(type_name);
  PyErr_SetObject(type.ptr(), type(decode(error.what()), details...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const ShapeError& error) {
    set_error("InputError", error);
  } catch (const OutputError& error) {
    set_error("OutputError", error);
  } catch (const ConflictError& error) {
    set_error("ConflictError", error, error.proved());
  }
}

}  // namespace

nb::object decode(std::string_view text, const char* errors) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), errors);
  if (decoded == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(decoded);
}

ReadOptions collecting(nb::handle warnings, const Reading& reading, int threads) {
  const auto append = [warnings](const std::string& warning) {
    const nb::gil_scoped_acquire gil;
    warnings.attr("append")(decode(warning));
  };
  ReadOptions options{.on_warning = append, .threads = threads};
  std::string decimal;
  std::tie(options.format, options.id_column, options.parent_column, options.further_weight_columns,
           options.encoding, decimal, options.parent_separator, options.literal,
           options.sums_weights) = reading;
  if (auto& columns = options.further_weight_columns; !columns.empty()) {
    options.weight_column = columns.front();
    columns.erase(columns.begin());
  }
  options.decimal = decimal_mark_named(decimal);
  return options;
}

}  // namespace kinplace::python

NB_MODULE(_core, module) {
  using namespace kinplace::python;
  nb::register_exception_translator(translate);
  module.attr("version") = KINPLACE_VERSION;
  bind_model(module);
  bind_plans(module);
  bind_sums(module);
  bind_stored_form(module);
}
